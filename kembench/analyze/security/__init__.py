"""The estimates of `--security full`, and scripts for lattice-estimator; see docs/security.md."""
