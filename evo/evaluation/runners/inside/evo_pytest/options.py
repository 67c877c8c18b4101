"""The options of a project that evo overrides, or that it can do without."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Any

import pytest

OVERRIDES = {
    "maxfail": 0, "continue_on_collection_errors": True, "stepwise": False, "stepwise_skip": False,
    "usepdb": False, "trace": False, "no_summary": True, "no_header": True, "color": "no",
    "numprocesses": 0, "dist": "no", "distload": False, "tx": [], "looponfail": False,
    "randomly_reorganize": False, "randomly_seed": 0, "random_order_enabled": False,
    "random_order_bucket": "none", "hypothesis_seed": "0", "no_cov": True,
}  # fmt: skip
"""Settings of pytest and of well-known plug-ins under which every test reports, in one process and order."""

_FLAG: dict[str, Any] = {"action": "store_true"}
_DISPENSABLE: dict[str, dict[str, dict[str, Any]]] = {
    "pytest_cov": {
        "--cov": {"nargs": "?"},
        **{f"--cov-{name}": {} for name in ("report", "config", "fail-under", "context", "precision")},
        **{f"--cov-{name}": _FLAG for name in ("append", "branch", "reset")},
        "--no-cov": _FLAG,
        "--no-cov-on-fail": _FLAG,
    },
    "xdist": {"-n": {}, "--numprocesses": {}, "--maxprocesses": {}, "--dist": {}},
    "pytest_timeout": {"--timeout": {}},
}


def accept_absent_plugins(parser: pytest.Parser) -> None:
    """Take the options of plug-ins that are not installed, and that would change no outcome if they were."""
    group = parser.getgroup("evo")
    for module, options in _DISPENSABLE.items():
        for name, how in options.items() if find_spec(module) is None else ():
            # The public method refuses short options, which is why xdist calls this one too.
            group._addoption(name, dest=f"evo{name}", **how)
