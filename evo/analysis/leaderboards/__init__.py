"""Views of past runs: their list, and who did best in them. The list loads neither pandas nor scipy."""
