"""A small, sound task, to be turned into one's own."""

from pathlib import Path

from evo.core.errors import InputError
from evo.tasks.drafts import Draft, write

_GOAL = """\
# Make the median right for an even number of values

With an even number of values, `median` must return the mean of the two in the middle.
"""
_CODE = """\
def median(values):
    ordered = sorted(values)
    middle = len(ordered) // 2
    return {}
"""
_TESTS = """\
from stats import median


def test_odd():
    assert median([3, 1, 2]) == 2


def test_even():
    assert median([4, 1, 2, 3]) == 2.5
"""
_HIDDEN = """\
from stats import median


def test_the_middle_values_may_be_far_apart():
    assert median([0, 10]) == 5
"""
_SETTINGS = """\
# Every key is optional. docs/tasks.md lists them all.
tags: [python]
test: pytest
# setup: python -m venv .venv && .venv/bin/pip install pytest
# editable: ["stats.py"]
# score: python score.py
"""


def scaffold(target: Path) -> None:
    """Write the task into `target`, which must be new or empty."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is there already, and is left as it is. Name a new folder.")
    draft = Draft(
        goal=_GOAL,
        fix={"stats.py": _CODE.format("(ordered[middle] + ordered[-middle - 1]) / 2")},
        visible={"stats.py": _CODE.format("ordered[middle]"), "test_stats.py": _TESTS},
        hidden={"test_hidden.py": _HIDDEN},
    )
    draft.save(target)
    write(target, {"task.yaml": _SETTINGS})
