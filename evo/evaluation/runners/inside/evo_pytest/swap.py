"""Gives the functions of imported modules the bodies that their files now hold."""

from __future__ import annotations

import gc
import linecache
import sys
import warnings
from importlib.machinery import SourceFileLoader
from inspect import CO_VARARGS, CO_VARKEYWORDS
from pathlib import Path
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any, Iterator

from .repository import Repository
from .witness import Witness

_SUSPENDED = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}
_STARRED = (CO_VARARGS, CO_VARKEYWORDS)


class UnfitError(Exception):
    """Importing the changed file could leave another state than swapping does."""


class Modules:
    """The repository's modules, as their imports left them. `imports` has witnessed those."""

    def __init__(self, repository: Repository, imports: Witness) -> None:
        self._ran = dict(imports.ran)
        self._unfit = set(map(repository.behind, imports.read))
        self._modules: dict[str | None, list[CodeType]] = {}
        self._functions: dict[int, list[FunctionType]] = {}
        for identity, loader in imports.loaders.items():
            path = repository.behind(self._ran[identity].co_filename)
            self._modules.setdefault(path, []).append(self._ran[identity])
            if type(loader) is not SourceFileLoader:  # It may have rewritten the code, as pytest's does.
                self._unfit.add(path)
        known = {id(code) for identity in imports.loaders for code in _tree(self._ran[identity])}
        for thing in gc.get_objects():
            if type(thing) in _SUSPENDED:
                code = getattr(thing, _SUSPENDED[type(thing)])
                self._ran[id(code)] = code
            elif type(thing) is FunctionType and id(thing.__code__) in known:
                self._functions.setdefault(id(thing.__code__), []).append(thing)
            elif type(thing) is FunctionType:  # One of ours, if any, was made from a copy of the code.
                self._unfit.add(repository.behind(thing.__code__.co_filename))
        files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
        loaded = {repository.behind(file) for file in files if isinstance(file, str)}
        self._unfit |= loaded - self._modules.keys()  # A plug-in imported them before anybody watched.
        linecache.clearcache()

    def swap(self, path: str) -> set[int] | None:
        """The first lines that the changed functions had; `None` if the file has not been imported."""
        if path in self._unfit:
            raise UnfitError
        if path not in self._modules:
            return None
        changed = set()
        for module in self._modules[path]:
            for old, new, differs in _pairs(module, _compile(module.co_filename)):
                if differs and id(old) in self._ran:
                    raise UnfitError
                if differs:
                    changed.add(old.co_firstlineno)
                for function in self._functions.get(id(old), ()):  # Even the same code may have moved.
                    function.__code__ = new
        return changed


def _compile(file: str) -> CodeType:
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # A project may make any warning fatal.
        try:
            return compile(Path(file).read_bytes(), file, "exec", dont_inherit=True)
        except Exception as error:
            raise UnfitError from error


def _inner(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if type(constant) is CodeType]


def _tree(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in _inner(code):
        yield from _tree(inner)


def _pairs(old: CodeType, new: CodeType) -> Iterator[tuple[CodeType, CodeType, bool]]:
    """Each piece of `old` with its successor, and whether it does something else."""
    if sys.version_info >= (3, 11) and old == new:  # Earlier, equal code can differ in its line numbers.
        return
    differs = _own_part(old) != _own_part(new)
    yield old, new, differs
    for pair in () if differs else zip(_inner(old), _inner(new)):
        yield from _pairs(*pair)


def _own_part(code: CodeType) -> CodeType:
    """`code` without its line numbers, and with no more of its inner functions than shows from outside."""
    constants = [_outside(each) if type(each) is CodeType else each for each in code.co_consts]
    if "__firstlineno__" in code.co_names:  # A class notes its own line, from Python 3.13.
        constants = [... if type(each) is int and each == code.co_firstlineno else each for each in constants]
    no_lines: Any = {"co_linetable" if hasattr(code, "co_linetable") else "co_lnotab": b""}
    return code.replace(co_consts=tuple(constants), co_firstlineno=1, **no_lines)


def _outside(code: CodeType) -> str:
    """A function's name, kind, parameters, closure and docstring."""
    counts = code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount
    parameters = code.co_varnames[: sum(counts[1:]) + sum(bool(code.co_flags & flag) for flag in _STARRED)]
    docstring = [first for first in code.co_consts[:1] if type(first) is str]
    return ascii((code.co_name, code.co_flags, counts, parameters, code.co_freevars, docstring))
