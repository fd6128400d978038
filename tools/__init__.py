"""Tools of a checkout, which are not installed with the package."""
