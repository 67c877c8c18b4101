"""Evolutionary search over code patches."""
