"""Which of the host's files a run sees, whichever kind of sandbox enforces it."""

import os
import stat
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from evo.sandbox.environment import certificates
from evo.sandbox.inside import FOLDER, View
from evo.sandbox.profile import Profile

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix/store"),
    # Thread pools and allocators size themselves by these.
    *("/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm"),
)
_MOST_LINKS = 40


def view(profile: Profile, python: Path, private: str) -> View:
    """What `profile` lets a run see, with `python` and the folder `private` added."""
    readable = [*map(Path, _SYSTEM), FOLDER, *_installation(python), *profile.readable]
    if profile.network:
        readable += map(Path, ["/etc/resolv.conf", *filter(None, certificates().values())])
    # A readable folder may be another of the user's projects, as an editable install.
    settings = [file for folder in profile.readable if os.path.isfile(file := folder / ".env")]  # noqa: PTH113
    hidden = [*_personal(), *settings, *profile.hidden]
    writable = [profile.root, profile.scratch]

    access: dict[Path, str] = {}
    for paths, granted in ((readable, "read"), (hidden, "hidden"), (writable, "write")):  # The later wins.
        access |= {Path(os.path.realpath(path)): granted for path in paths if os.access(path, os.F_OK)}
    access[Path(private)] = "write"
    return View(
        access={
            str(path): access[path] for path in sorted(access) if access[path] != _inherited(path, access)
        },
        links=dict(link for path in [python, *readable, *writable] for link in _links(path.absolute())),
    )


def _inherited(path: Path, access: dict[Path, str]) -> str:
    return next((access[parent] for parent in path.parents if parent in access), "hidden")


def _installation(python: Path) -> list[Path]:
    """The least that an interpreter needs. Its whole prefix could be `~/.local`."""
    real = Path(os.path.realpath(python))
    venv = python.parent.parent
    whole = [venv] if os.access(venv / "pyvenv.cfg", os.F_OK) else []
    prefix = real.parent.parent
    libraries = [prefix / "lib", prefix / "lib64"] if real.parent.name == "bin" else []
    # In an interpreter that came with a task, a link could lead anywhere.
    return [*whole, real, *(each for each in libraries if Path(os.path.realpath(each)).parent == prefix)]


def _personal() -> list[Path]:
    """What is hidden without being named, in case a readable folder holds it."""
    folders = [os.path.expanduser("~"), tempfile.gettempdir()]  # noqa: PTH111
    # Service accounts have homes such as /bin and /usr/sbin.
    own = [Path(folder) for folder in folders if folder.removeprefix("/usr") not in _SYSTEM]
    return [*own, Path(".env"), *_restricted("/etc")]


@cache
def _restricted(folder: str) -> list[Path]:
    """What not everyone may read. Root owns it, so giving up root's capabilities does not protect it."""
    found = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                continue
            public = stat.S_IROTH | (stat.S_IXOTH if entry.is_dir() else 0)
            if entry.stat().st_mode & public != public or not os.access(entry, os.R_OK):
                found.append(Path(entry))
            elif entry.is_dir():
                found += _restricted(entry.path)
    return found


def _links(path: Path) -> Iterator[tuple[str, str]]:
    """Each symbolic link on the way to `path`, with its target."""
    for _ in range(_MOST_LINKS):
        link = next((step for step in [*reversed(path.parents), path] if os.path.islink(step)), None)  # noqa: PTH114
        if link is None:
            return
        yield os.path.normpath(link), str(link.readlink())
        path = link.parent / link.readlink() / path.relative_to(link)
