"""The machine: child processes, files, git, packages and symbols. It imports nothing above it."""
