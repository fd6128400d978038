"""Constant time: taint tracking under valgrind, and dudect's timing statistics."""
