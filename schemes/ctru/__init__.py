"""CTRU and CNTR, with the variants of their paper's appendix C, and NTTRU."""
