"""Snapshots: a repository read once, into a private copy."""

import copy
import hashlib
import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evo.core.candidate import Files, decode, encode
from evo.core.errors import InputError, MachineryError
from evo.repo.layout import parent
from evo.repo.listing import listing
from evo.repo.secrets import is_withheld

MAX_FILES = 50_000
MAX_BYTES = 1_000_000_000

_CHUNK = 2**16
_BUILT = ("/_version.py", "/version.py", "/__version__.py", ".so", ".dylib", ".mo")
"""Ignored files without which a package does not import. They are copied, but never shown or edited."""


class Snapshot(Mapping[str, str]):
    """The text of a repository's regular files, copied to `root` without history, ignored files or secrets.

    Of the folders in `leave_out`, only what git tracks is taken.
    """

    def __init__(self, repo: Path, root: Path, *, leave_out: Sequence[Path] = ()) -> None:
        self.root = root
        self.sizes: dict[str, int] = {}
        self.opaque: set[str] = set()
        """Links, and what was left out. No patch can touch these paths, nor anything beneath them."""
        self.added: Files = {}
        """The files that `with_files` put in. They are not at `root`."""
        self._repo = repo.resolve()
        self._texts: dict[str, str] = {}
        content = hashlib.sha256()
        try:
            paths = sorted(self._select(leave_out))
            for folder in set(map(parent, paths)):
                (root / folder).mkdir(parents=True, exist_ok=True)
            for path in paths:
                content.update(encode(path) + b"\0" + self._copy(path))
        except PermissionError as error:
            raise InputError(f"Cannot read {error.filename}. Allow that, or have git ignore it.") from None
        except OSError as error:
            raise MachineryError(f"Cannot copy {repo} to {root}: {error}") from error
        self.digest = content.hexdigest()[:16]

    def _select(self, leave_out: Sequence[Path]) -> list[str]:
        """The paths to copy. It stops as soon as they pass a limit."""
        repo = self._repo
        outputs = tuple(f"{path.relative_to(repo)}/" for path in leave_out if repo in path.parents)
        chosen: list[str] = []
        size = 0
        for path, status in listing(repo):
            if status != "tracked" and path.startswith(outputs):
                continue
            if status == "ignored" or is_withheld(repo, path):
                self.opaque.add(path)
                if not (path.endswith(_BUILT) and (repo / path).is_file()):
                    continue
            chosen.append(path)
            size += os.lstat(f"{repo}/{path}").st_size
            if len(chosen) > MAX_FILES or size > MAX_BYTES:
                raise InputError(
                    f"{repo} is over the limit of {MAX_FILES:,} files and {MAX_BYTES // 10**9} GB. "
                    "List its data and build folders in .gitignore, or name a subfolder."
                )
        if not chosen:
            raise InputError(f"{repo} holds no files, or only ones that git ignores. Name the code's folder.")
        return chosen

    def _copy(self, path: str) -> bytes:
        """Copy one file, and return the hash of all that a test could see of it."""
        source = f"{self._repo}/{path}"  # A `Path` would cost as much as copying a small file.
        status = os.lstat(source)
        if stat.S_ISLNK(status.st_mode):
            return self._copy_link(path)
        content, executable = hashlib.sha256(), bool(status.st_mode & stat.S_IXUSR)
        with open(source, "rb", 0) as original, open(f"{self.root}/{path}", "wb") as ours:  # noqa: PTH123
            os.fchmod(ours.fileno(), 0o755 if executable else 0o644)
            while chunk := original.read(_CHUNK):
                content.update(chunk)
                ours.write(chunk)
        if path not in self.opaque:
            self.sizes[path] = status.st_size
        return content.digest() + bytes([executable])

    def _copy_link(self, path: str) -> bytes:
        link = (self._repo / path).readlink()
        if link.is_absolute() and link.resolve().is_relative_to(self._repo):
            # It must lead to the candidate's copy, and not to the user's own file.
            link = Path(os.path.relpath(link.resolve(), self._repo / parent(path)))
        (self.root / path).symlink_to(link)
        self.opaque.add(path)
        return hashlib.sha256(bytes(link)).digest()

    def with_files(self, added: Files) -> "Snapshot":
        """A snapshot that also holds some new files. It keeps the `digest`, and so the cached setup."""
        larger = copy.copy(self)
        larger.added, larger._texts = added, {}
        larger.sizes = self.sizes | {path: len(text) for path, text in added.items()}
        return larger

    def pack(self) -> "PackedSnapshot":
        """All that it holds, for a machine that cannot see `root`."""
        bare = copy.copy(self)
        bare._texts = {}
        files, links = {}, {}
        for folder, folders, names in os.walk(self.root):
            for file in (Path(folder, name) for name in [*folders, *names]):
                path, mode = str(file.relative_to(self.root)), file.lstat().st_mode
                if stat.S_ISLNK(mode):
                    links[path] = file.readlink()
                elif stat.S_ISREG(mode):
                    files[path] = file.read_bytes(), stat.S_IMODE(mode)
        return PackedSnapshot(bare, files, links)

    def __getitem__(self, path: str) -> str:
        if path not in self._texts:
            if path not in self.sizes:
                raise KeyError(path)
            self._texts[path] = self.added.get(path) or decode((self.root / path).read_bytes())
        return self._texts[path]

    def __contains__(self, path: object) -> bool:
        return path in self.sizes

    def __iter__(self) -> Iterator[str]:
        return iter(self.sizes)

    def __len__(self) -> int:
        return len(self.sizes)


@dataclass(frozen=True)
class PackedSnapshot:
    """A snapshot that can be pickled: its `files` with their modes, and its `links`."""

    bare: Snapshot
    files: Mapping[str, tuple[bytes, int]]
    links: Mapping[str, Path]

    def unpack(self, root: Path) -> Snapshot:
        """The same snapshot, at `root`."""
        for folder in set(map(parent, [*self.files, *self.links])):
            (root / folder).mkdir(parents=True, exist_ok=True)
        for path, (content, mode) in self.files.items():
            (root / path).write_bytes(content)
            (root / path).chmod(mode)
        for path, target in self.links.items():
            (root / path).symlink_to(target)
        snapshot = copy.deepcopy(self.bare)
        snapshot.root = root
        return snapshot
