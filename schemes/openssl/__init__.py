"""Yardsticks from OpenSSL's libcrypto."""
