"""The module-lattice family: ML-KEM (FIPS 203) and round 3 Kyber."""
