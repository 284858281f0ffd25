"""MAFE's accuracy on FER+, its speed, and its cost between rounds: `python -m benchmarks.mafe --help`."""
