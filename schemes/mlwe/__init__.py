"""The module-lattice family: ML-KEM (FIPS 203), round 3 Kyber, OSKR, OKAI and Aigis."""
