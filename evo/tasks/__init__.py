"""Checking tasks, and making them: from a scaffold, a tested repository, a git history or a benchmark."""
