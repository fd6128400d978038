"""Tables from stored runs. Nothing here measures."""
