"""Cycles and memory, by paired comparison; docs/measuring.md gives the method."""
