"""Writing folders for the user: a new variant or family, and SUPERCOP's layout."""
