"""Stored runs: one versioned JSON file each."""

from kembench.records.run import STAGES, Entry, Run
from kembench.records.store import load_run, outline, run_files, save_run

__all__ = ["STAGES", "Entry", "Run", "load_run", "outline", "run_files", "save_run"]
