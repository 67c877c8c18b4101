"""Does once, in the parent of all warm runs, what pytest would do at each start.

This reaches into pytest's private parts. Where a step raises, as it may in a later pytest, the sandbox
goes on without the rest, and runs are only slower.
"""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from importlib import import_module, metadata
from inspect import signature
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import _pytest.config
from _pytest.assertion.rewrite import AssertionRewritingHook
from _pytest.fixtures import FixtureManager

_TOML = "tomllib" if sys.version_info >= (3, 11) else "tomli"
_LAZY = ("pdb", "faulthandler", "difflib", "readline", "_pytest._argcomplete", _TOML)


def _load_plugins() -> None:
    """Import the installed plug-ins, and spare each run the search of every distribution for them."""
    # pytest warns that it cannot rewrite the asserts of a loaded plug-in, and a project may make that fatal.
    AssertionRewritingHook._warn_already_imported = lambda *_: None  # type: ignore[method-assign]
    found: list[Any] = []
    for dist in metadata.distributions():
        if "[pytest11]" not in (dist.read_text("entry_points.txt") or ""):
            continue
        points = [point for point in dist.entry_points if point.group == "pytest11"]
        about = dist.metadata  # It is read and parsed anew at each use.
        kept = {"metadata": about, "version": about["Version"], "read_text": lambda _: None}
        found.append(SimpleNamespace(entry_points=points, files=[], name=about["Name"], **kept))
    options = os.environ.get("PYTEST_ADDOPTS", "").split()
    wanted = [point for dist in found for point in dist.entry_points if f"no:{point.name}" not in options]
    if os.environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
        wanted = []
    for name in [*_LAZY, *(point.value.partition(":")[0] for point in wanted)]:
        with suppress(Exception):  # A run that needs the module meets the error again, and reports it.
            import_module(name)
    # evo's plug-in takes this variable away as soon as pytest has loaded the others.
    real = metadata.distributions
    metadata.distributions = lambda **how: found if "EVO_CHANNEL" in os.environ else real(**how)


def _build_config() -> None:
    """Register pytest's own plug-ins and their options, for the first session of each fork."""
    real = _pytest.config.get_config
    # Usage errors name the program: from this argument in newer versions, and from argv in older ones.
    sys.argv[:1] = ["__main__.py"]
    named: Any = {"prog": "python -m pytest"} if "prog" in signature(real).parameters else {}
    ready = [real(**named)]

    def get_config(args: Any = None, plugins: Any = None, **more: Any) -> _pytest.config.Config:
        config = ready.pop() if ready else None
        if not config or plugins or any(argument.startswith("-p") for argument in args or ()):
            return real(args, plugins, **more)
        config.invocation_params = config.InvocationParams(args=args or (), plugins=None, dir=Path.cwd())
        return config

    _pytest.config.get_config = get_config


def _note_fixtureless() -> None:
    """Spare each run the search for fixtures in those of pytest's modules that define none."""
    modules = [sys.modules[f"_pytest.{name}"] for name in _pytest.config.default_plugins]
    bare = {each for each in modules if not re.search(rb"@.*fixture", Path(str(each.__file__)).read_bytes())}
    real = FixtureManager.parsefactories

    def parsefactories(self: FixtureManager, *args: Any, **more: Any) -> None:
        holder = args[0] if args else more.get("holder")
        if not (isinstance(holder, ModuleType) and holder in bare):
            real(self, *args, **more)

    FixtureManager.parsefactories = parsefactories  # type: ignore[method-assign]


_build_config()
_note_fixtureless()
_load_plugins()
import_module(f"{__package__}.plugin")  # Last, because it notes the runner as it then is.
