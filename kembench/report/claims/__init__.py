"""Judging the papers' claims on stored runs."""
