"""End-of-term results from a teacher's mark book."""
