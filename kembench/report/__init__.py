"""Tables, claims and charts from stored runs. Nothing here measures."""
