"""How few labels a good model takes. Run `python -m benchmarks.labels --help`."""
