"""Does once, in the parent of all warm runs, what pytest would do at each start."""

from __future__ import annotations

import os
from contextlib import suppress
from importlib import import_module, metadata
from types import SimpleNamespace
from typing import Any

from _pytest.assertion.rewrite import AssertionRewritingHook
from _pytest.config import default_plugins

_LAZY = ("pdb", "faulthandler", "difflib", "_pytest._argcomplete")


def _with_plugins() -> list[Any]:
    """Stand-ins for the distributions that have a plug-in, with no list of files for pytest to walk."""
    found = []
    for dist in metadata.distributions():
        points = [point for point in dist.entry_points if point.group == "pytest11"]
        if points:
            kept = {"metadata": dist.metadata, "version": dist.version, "read_text": lambda _: None}
            found.append(SimpleNamespace(entry_points=points, files=[], name=dist.metadata["Name"], **kept))
    return found


def _preload() -> None:
    distributions = _with_plugins()
    options = os.environ.get("PYTEST_ADDOPTS", "").split()
    points = [point for dist in distributions for point in dist.entry_points]
    plugins = [point.value.partition(":")[0] for point in points if f"no:{point.name}" not in options]
    for name in [*_LAZY, *(f"_pytest.{name}" for name in default_plugins), *plugins]:
        with suppress(Exception):  # A run that needs the module meets the error again, and reports it.
            import_module(name)
    # pytest warns that it cannot rewrite the asserts of a loaded plug-in, and a project may make that fatal.
    AssertionRewritingHook._warn_already_imported = lambda *_: None  # type: ignore[method-assign]
    import_module(f"{__package__}.plugin")
    # The plug-in takes this variable away as soon as pytest has loaded the others.
    real = metadata.distributions
    metadata.distributions = lambda **how: distributions if "EVO_CHANNEL" in os.environ else real(**how)


_preload()
