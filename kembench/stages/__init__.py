"""The checks and measurements that turn binaries into verdicts; see protocol.py."""
