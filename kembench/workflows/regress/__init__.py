"""This tree against a commit; docs/regress.md gives the rules."""
