"""MAFE in a study: training it between rounds, comparing it with the SVMs, and serving what it wins."""
