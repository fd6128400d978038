"""The NEV family: NTRU encryption with vector decoding (Zhang, Feng and Yan)."""
