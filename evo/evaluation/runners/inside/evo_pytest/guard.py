"""Notices when the machinery that decides a test's outcome has been patched."""

from __future__ import annotations

import sys
from operator import attrgetter, is_
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any
from unittest import mock  # noqa: F401  # Loaded now, so that its assertions are watched too.

from .repository import Repository

_RUNNER = ("pytest", "_pytest", "pluggy", "unittest", "doctest", __package__)
_LIBRARIES = ("/site-packages/", "/dist-packages/")
_DECIDING = (
    "pytest", "TestCase", "TestCaseFunction", "Function", "CallInfo", "TestReport", "BaseReport", "runner",
)  # fmt: skip
_code_of = attrgetter("__code__")
_HOOKS = ("pytest_runtest_", "pytest_pyfunc_call", "pytest_collection_modifyitems")


class _Namespace:
    """A module or a class, as it was before any code of the repository ran."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self.seen = dict(vars(owner))
        self.functions = [value for value in self.seen.values() if type(value) is FunctionType]
        self.codes = [function.__code__ for function in self.functions]

    def rewritten(self) -> list[str]:
        """The functions that have been given another body."""
        if all(map(is_, map(_code_of, self.functions), self.codes)):
            return []
        return [f.__name__ for f, code in zip(self.functions, self.codes) if f.__code__ is not code]

    def changed(self) -> list[str]:
        """The names that have been bound, rebound or deleted."""
        now = vars(self.owner)
        if len(now) == len(self.seen) and all(map(is_, now.values(), self.seen.values())):
            return []
        return [name for name in {**self.seen, **now} if now.get(name) is not self.seen.get(name)]


class Guard:
    """Watches the functions and classes of pytest, unittest and this plug-in."""

    def __init__(self) -> None:
        modules = [module for name, module in sys.modules.items() if name.partition(".")[0] in _RUNNER]
        classes = {
            value: None
            for module in modules
            for value in vars(module).values()
            if isinstance(value, type) and value.__module__ == module.__name__
        }
        self._all = [_Namespace(owner) for owner in [*modules, *classes]]
        self._deciding = [each for each in self._all if each.owner.__name__.split(".")[-1] in _DECIDING]

    def patched(self, repository: Repository, *, thorough: bool) -> str | None:
        """The name of something that was patched. A check that is not `thorough` can follow every test."""
        for namespace in self._all if thorough else self._deciding:
            names = [name for name in namespace.changed() if _is_suspect(namespace, name, repository)]
            for name in names + namespace.rewritten():
                return f"{namespace.owner.__name__}.{name}"
        return None


def foreign_hook(manager: Any, repository: Repository) -> str | None:
    """The name of a hook by which the code under test has a say in outcomes, unless the tests load it."""
    for name, hook in vars(manager.hook).items():
        for each in hook.get_hookimpls() if name.startswith(_HOOKS) else ():
            file = _file_of(each.function)
            module = sys.modules.get(getattr(each.function, "__module__", ""))
            # A project that is itself a plug-in is loaded as a module, and may then register its own objects.
            if file and repository.is_under_test(file) and not (module and manager.is_registered(module)):
                return str(name)
    return None


def rewritten_test(manager: Any, repository: Repository, since: int) -> str | None:
    """A test file or a conftest.py that was written or removed after the time `since`, in nanoseconds."""
    plugins = (repository.relative(name) for name, _ in manager.list_name_plugin())
    for path in sorted(filter(None, {*repository.test_files, *plugins})):
        file = Path(repository.root, path)
        if not file.exists() or file.lstat().st_ctime_ns > since:
            return path
    return None


def _is_suspect(namespace: _Namespace, name: str, repository: Repository) -> bool:
    """Tests and installed plug-ins may patch the runner. Nothing else may replace what it calls."""
    file = _file_of(vars(namespace.owner).get(name))
    if file and repository.relative(file):
        return repository.is_under_test(file)
    if file and _is_plugin(file):
        return False
    bases = getattr(namespace.owner, "__mro__", ())[1:]
    before = [namespace.seen.get(name), *(vars(base).get(name) for base in bases)]
    return any(_file_of(value) for value in before)


def _is_plugin(file: str) -> bool:
    if file.endswith("/_pytest/legacypath.py"):  # The one part of pytest that patches the others.
        return True
    package = next((file.partition(folder)[2] for folder in _LIBRARIES if folder in file), "")
    return bool(package) and package.partition("/")[0] not in _RUNNER


def _file_of(value: Any) -> str | None:
    """Where a function, a method, a property or a class was written."""
    if isinstance(value, type):
        return getattr(sys.modules.get(value.__module__), "__file__", None)
    if isinstance(value, (classmethod, staticmethod, MethodType)):
        return _file_of(value.__func__)
    if isinstance(value, property):
        return _file_of(value.fget)
    if isinstance(value, FunctionType):
        return value.__code__.co_filename
    return _file_of(type(value)) if callable(value) else None
