"""The files that labs bring and take away."""
