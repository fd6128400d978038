"""A small NTRU-style KEM, to start a family from. It is for research, not for real data."""
