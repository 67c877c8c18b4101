"""Runs a task's test command in a box, and reads what became of each test. See docs/runners.md."""

from evo.evaluation.runners.records import NOT_RUN
from evo.evaluation.runners.run import run_tests

__all__ = ["NOT_RUN", "run_tests"]
