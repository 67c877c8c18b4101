"""Evolutionary search over code patches.

result = evo.run(task="python-bug-fix", seed=1)
study = evo.load("runs/")
evo.plot.fitness(study, x="usd")
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evo import plot
    from evo.analysis.leaderboards.history import history
    from evo.analysis.leaderboards.ranking import stats
    from evo.analysis.reporting import compare, report
    from evo.analysis.study import load
    from evo.api import apply, ask, grade, resume, run, sweep

__all__ = [
    "apply",
    "ask",
    "compare",
    "grade",
    "history",
    "load",
    "plot",
    "report",
    "resume",
    "run",
    "stats",
    "sweep",
]

_HOMES = {
    "apply": "evo.api",
    "ask": "evo.api",
    "compare": "evo.analysis.reporting",
    "grade": "evo.api",
    "history": "evo.analysis.leaderboards.history",
    "load": "evo.analysis.study",
    "report": "evo.analysis.reporting",
    "resume": "evo.api",
    "run": "evo.api",
    "stats": "evo.analysis.leaderboards.ranking",
    "sweep": "evo.api",
}


def __getattr__(name: str) -> Any:
    """Load each part on first use, so that `import evo` and `evo --help` are quick."""
    if name == "plot":
        return importlib.import_module("evo.plot")
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'evo' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
