"""Which folders are opened on a task's word. It may come from anyone, so the user's private ones are not."""

import logging
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from evo.core.candidate import printable
from evo.core.paths import expanded

log = logging.getLogger(__name__)

CONSENT = "EVO_READABLE"
_OF_PROGRAMS = ("/usr", "/bin", "/sbin", "/lib", "/nix/store", "/snap")
_OF_PACKAGES = ("site-packages", "dist-packages", "node_modules")


def permitted(paths: Iterable[Path], known: Iterable[Path] = ()) -> list[Path]:
    """Those of `paths` that exist, and are installed software, or beneath `known` or those in `CONSENT`."""
    named = (expanded(each) for each in os.environ.get(CONSENT, "").split(os.pathsep) if each)
    opened = [each.resolve() for each in (*known, *named, *map(Path, _OF_PROGRAMS))]
    found = []
    for path in (each for each in paths if each.is_absolute() and os.path.exists(each)):  # noqa: PTH110
        real = path.resolve()
        if any(map(real.is_relative_to, opened)) or real.name in _OF_PACKAGES or is_python(real):
            found.append(path)
        else:
            _warn(real)
    return found


def fit_to_read(paths: Iterable[Path], trees: Iterable[Path]) -> tuple[Path, ...]:
    """Those of `paths` that exist, less any that would open up the user's home or one of `trees`."""
    private = [each.resolve() for each in (Path.home(), *trees)]
    existing = {path for path in paths if path.is_absolute() and path.exists()}
    kept = {path for path in existing if not any(each.is_relative_to(path.resolve()) for each in private)}
    return tuple(sorted(path for path in kept if kept.isdisjoint(path.parents) or path.resolve() != path))


def is_python(prefix: Path) -> bool:
    """Whether `prefix` is a venv, or holds a standard library."""
    return os.path.isfile(prefix / "pyvenv.cfg") or any(prefix.glob("lib*/py*3*/os.py"))  # noqa: PTH113


@cache
def _warn(path: Path) -> None:
    log.warning(
        "The task leads to %s, which may be private and stays closed. To let it be read, name it in %s.",
        printable(str(path)),
        CONSENT,
    )
