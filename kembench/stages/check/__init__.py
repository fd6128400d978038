"""Conformance: the GoogleTest suite of harness/conformance/, the sanitizers, and fuzzing."""
