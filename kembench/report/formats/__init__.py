"""How a report is written out."""
