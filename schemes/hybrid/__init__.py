"""Hybrids of two KEMs."""
