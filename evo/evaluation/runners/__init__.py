"""Runs a task's test command in a box, and reads what became of each test. See docs/runners.md."""

from evo.evaluation.runners.records import NOT_RUN
from evo.evaluation.runners.run import pause_tests, run_tests

__all__ = ["NOT_RUN", "pause_tests", "run_tests"]
