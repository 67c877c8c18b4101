"""Confines a process to a view of the files with Landlock, as far as the kernel's version of it goes."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from . import DEVICES
from .linux import syscall

_EXECUTE, _WRITE_FILE, _READ_FILE, _LIST, _REMOVE_FILE, _MAKE_FILE = 1, 2, 4, 8, 1 << 5, 1 << 8
_REFER, _TRUNCATE, _REACH_SOCKETS = 1 << 13, 1 << 14, 1 << 16
_RIGHTS_SINCE = {1: _REFER - 1, 2: _REFER, 3: _TRUNCATE, 9: _REACH_SOCKETS}
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE

_READ = _EXECUTE | _READ_FILE | _LIST
_USE = _READ_FILE | _WRITE_FILE | _TRUNCATE
_WRITE = _REACH_SOCKETS - 1  # A run's own sockets need no right.

_SCOPES_SINCE = 6
_SCOPES = 0b11
"""Abstract Unix sockets and signals reach only the confined processes."""

_SHARED_WITH_HOST = {
    "/proc": _READ,
    "/dev/shm": _USE | _MAKE_FILE | _REMOVE_FILE,
    **dict.fromkeys([*DEVICES, "/dev/ptmx", "/dev/pts"], _USE),
}


def version() -> int:
    """The kernel's Landlock ABI, or 0 without Landlock."""
    with suppress(OSError):
        return syscall("landlock_create_ruleset", None, 0, 1)
    return 0


def confine(access: dict[str, str]) -> None:
    """Let this process and its descendants use the files of `access`, and the usual devices."""
    rules = [(Path(path), rights) for path, rights in _SHARED_WITH_HOST.items()]
    hidden = [Path(path) for path in access if access[path] == "hidden"]
    ways_to_hidden = {parent for path in hidden for parent in path.parents}
    for name, granted in access.items():
        if granted == "read":
            rules += _around(Path(name), ways_to_hidden, access)
        elif granted == "write" and Path(name) in ways_to_hidden:
            raise ValueError(f"Landlock cannot hide a path inside the writable {name}. Move it elsewhere.")
        elif granted == "write":
            rules.append((Path(name), _WRITE))
    _enforce(rules)


def confine_sockets() -> None:
    """Cut off the Unix sockets that namespaces leave in reach: in visible folders, or with the network."""
    if version() >= _SCOPES_SINCE:
        _enforce([(Path("/"), _WRITE)])


def _around(path: Path, ways_to_hidden: set[Path], access: dict[str, str]) -> Iterator[tuple[Path, int]]:
    """Rules only grant. So a folder with something hidden in it is granted entry by entry."""
    if path not in ways_to_hidden:
        yield path, _READ
        return
    yield path, _LIST
    for child in path.iterdir():
        if str(child) not in access and not child.is_symlink():
            yield from _around(child, ways_to_hidden, access)


def _enforce(rules: Iterable[tuple[Path, int]]) -> None:
    abi = version()
    handled = sum(rights for since, rights in _RIGHTS_SINCE.items() if abi >= since)
    attributes = struct.pack("3Q", handled, 0, _SCOPES if abi >= _SCOPES_SINCE else 0)
    ruleset = syscall("landlock_create_ruleset", attributes, len(attributes), 0)
    for path, rights in rules:
        with suppress(FileNotFoundError, PermissionError):
            handle = os.open(path, os.O_PATH)
            allowed = rights & handled & (rights if path.is_dir() else _FILE_RIGHTS)
            syscall("landlock_add_rule", ruleset, 1, struct.pack("=Qi", allowed, handle), 0)
            os.close(handle)
    syscall("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)
