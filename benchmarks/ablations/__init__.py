"""Ablations of the search: see docs/benchmarks.md."""
