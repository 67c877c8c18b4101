"""The runs in the served folders. A request names one by its id, and never by a path."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from evo import journal
from evo.analysis import digest as digests
from evo.analysis.digest import Digest
from evo.analysis.distilling import Still
from evo.analysis.finding import survey
from evo.core.candidate import digest
from evo.core.errors import InputError

_Digests = Callable[[list[Path]], dict[Path, Digest]]


class NotFoundError(InputError):
    """There is no such run, candidate or team."""


@lru_cache(maxsize=2**15)
def id_of(folder: Path) -> str:
    """The id of a run, or of a folder of runs. It is the same for every server."""
    return digest(str(folder))[:12]


def birthmark(folder: Path) -> str:
    """Tells the run in `folder` from an earlier one there: a journal begins with a random key."""
    with suppress(OSError), (folder / journal.FILE_NAME).open("rb", buffering=0) as file:
        return digest(file.read(72).hex())[:8]
    return ""


def journal_state(folder: Path) -> tuple[int, int] | None:
    """It differs once the journal in `folder` has changed. `None` if there is none."""
    with suppress(OSError):
        status = (folder / journal.FILE_NAME).stat()
        return status.st_size, status.st_mtime_ns
    return None


class _Followed:
    """One journal, of which only what is new is read while its run is live."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._state: tuple[int, int] | None = None
        self._digest: Digest | None = None
        self._still: tuple[str, Still] | None = None

    def digest(self, *, hurried: bool = False) -> Digest | None:
        """`None` if one is `hurried`, and the whole journal would have to be read."""
        if hurried and self._lock.locked():
            return self._digest
        with self._lock:
            state = journal_state(self._folder)
            was_killed = self._still and not journal.is_held(self._folder)  # Then its `Still` can go.
            if state != self._state or not self._digest or was_killed:
                found = None if self._still else digests.stored(self._folder)
                if hurried and not (found or self._still):
                    return None
                self._state, self._digest = state, found or self._read()
            return self._digest

    def _read(self) -> Digest:
        mark, is_live = birthmark(self._folder), journal.is_held(self._folder)
        still = self._still[1] if self._still and self._still[0] == mark else Still(self._folder)
        found = still.catch_up(keep=not is_live)
        self._still = (mark, still) if is_live and found.run["status"] == "unfinished" else None
        return found


class Catalogue:
    """`roots` gives the served folders, which need not exist yet."""

    def __init__(self, roots: Callable[[], Iterable[Path]]) -> None:
        self._roots = roots
        self._followed: dict[Path, _Followed] = {}
        self._folders: dict[str, Path] = {}

    def scan(self) -> dict[Path, Digest]:
        """Every run, also those that wait in a sweep."""
        found = self._survey(self._digests)
        for gone in set(self._followed).difference(found):
            self._followed.pop(gone, None)
        return found

    def unbegun(self, folder: Path) -> Digest | None:
        """What its sweep says of a job that has no journal, if it is one."""
        return survey(folder.parent, _undigested).get(folder) if folder.parent.is_dir() else None

    def add(self, folder: Path) -> str:
        """Know the run that has just been started in `folder`, and return its id."""
        self._folders[id_of(folder)] = folder
        return id_of(folder)

    def folder(self, id_: str) -> Path:
        """Where the run is."""
        if id_ not in self._folders:
            self._survey(_undigested)
        if id_ not in self._folders:
            raise NotFoundError(f"There is no run '{id_[:40]}' in the served folders.")
        return self._folders[id_]

    def digest(self, folder: Path) -> Digest:
        """Of the journal as it is now."""
        found = self._follow(folder).digest()
        assert found
        return found

    def is_at_hand(self, folder: Path) -> bool:
        """Whether `digest` will be quick."""
        return self._follow(folder).digest(hurried=True) is not None

    def _follow(self, folder: Path) -> _Followed:
        return self._followed.get(folder) or self._followed.setdefault(folder, _Followed(folder))

    def _digests(self, folders: list[Path]) -> dict[Path, Digest]:
        return {folder: self.digest(folder) for folder in folders}

    def _survey(self, digests: _Digests) -> dict[Path, Digest]:
        roots = set(self._roots())
        outermost = sorted(root for root in roots if roots.isdisjoint(root.parents))
        found = {folder: each for root in outermost for folder, each in survey(root, digests).items()}
        self._folders.update({id_of(folder): folder for folder in found})
        return found


def _undigested(folders: list[Path]) -> dict[Path, Digest]:
    return dict.fromkeys(folders, Digest({"status": "finished"}))
