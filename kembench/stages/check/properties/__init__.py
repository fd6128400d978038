"""What is measured for all code, and is a finding only against a claim or when done by halves."""
