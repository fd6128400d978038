"""NTRUSVES: binary NTRU with SVES-3 padding, in its twelve historical parameter sets."""
