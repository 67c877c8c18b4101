"""What a Python installation reads, as its files tell. It is not asked, since it may be a task's own."""

import os
import re
import site
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from evo.evaluation.toolchain.commands import read
from evo.evaluation.toolchain.privacy import is_python, permitted
from evo.repo.git import is_foreign

_PACKAGES = "lib*/py*3*/site-packages"
_HOME = re.compile(r"^home\s*=\s*(.*\S)", re.MULTILINE)
_ENTRY = re.compile(r"^(?!#|import\s)(.*\S)|^import\s.*?addsitedir\(r?['\"](.+?)['\"]", re.MULTILINE)
_WITH_SYSTEM = re.compile(r"^include-system-site-packages\s*=\s*true", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Installation:
    """The folders that an interpreter may be shown."""

    prefixes: tuple[Path, ...]
    """Its venv, and the Python that this was made from."""
    extras: tuple[Path, ...]
    """The user's own site-packages, and the folders that `.pth` files add, as editable installs do."""
    is_users: bool


def installation(executable: Path, root: Path, trees: Sequence[Path]) -> Installation:
    """Of `executable`, for a task whose code is in `trees`, and copied to `root`."""
    own = executable.parent.parent
    settings = read(own / "pyvenv.cfg")
    bases = [executable.resolve().parent.parent, *(Path(home).parent for home in _HOME.findall(settings))]
    prefixes = list(dict.fromkeys(each for each in (own, *bases) if each.is_absolute() and is_python(each)))
    shared = not settings or bool(_WITH_SYSTEM.search(settings))
    personal = list(Path(site.getuserbase()).glob(_PACKAGES)) if shared else []
    extras = [*personal, *(entry for folder in personal for entry in _added(folder))]
    users = [each for each in prefixes if _is_users(each.resolve(), root, trees)]
    for prefix in prefixes if shared else prefixes[:1]:
        added = (entry for folder in prefix.glob(_PACKAGES) for entry in _added(folder))
        outside = [each for each in added if not any(map(each.resolve().is_relative_to, (root, *trees)))]
        extras += outside if prefix in users else permitted(outside, prefixes)
    if executable.parent.name == "shims" and str(executable.parent) in os.get_exec_path():
        prefixes.append(own)  # pyenv, with all its versions.
    # The top of ~/.local also holds the user's data and credentials.
    folders = (part for each in prefixes for part in _parts(each))
    return Installation(tuple(folders), tuple(extras), own in users)


def _parts(prefix: Path) -> list[Path]:
    return (
        [prefix / "bin", prefix / "lib"] if prefix.resolve() == Path.home().resolve() / ".local" else [prefix]
    )


def _added(packages: Path) -> Iterator[Path]:
    for file in sorted(packages.glob("*.pth")):
        entries = (packages / (line or named) for line, named in _ENTRY.findall(read(file)))
        yield from filter(os.path.exists, entries)


def _is_users(prefix: Path, root: Path, trees: Sequence[Path]) -> bool:
    """Whether the user made it: not `setup`, a clone, or an archive, whose venv was made somewhere else."""
    if prefix.is_relative_to(root):
        return False
    could_be_unpacked = (prefix / "pyvenv.cfg").is_file() or any(map(prefix.is_relative_to, trees))
    if could_be_unpacked and str(prefix) not in read(prefix / "bin/activate"):
        return False
    return not is_foreign(prefix)
