"""The NTRU family: the NTRU-HRSS KEM of CHES 2017, and round 3 NTRU."""
