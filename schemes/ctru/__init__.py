"""The NTRU family over Z_q[x]/(x^n - x^(n/2) + 1): CTRU, CNTR and NTTRU."""
