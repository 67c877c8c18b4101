"""How many single-statement bugs the offline engine mends: `python -m benchmarks.offline --help`."""
