"""Reading a git history, with no checkout and no write to the repository."""

import io
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from evo.core.candidate import decode
from evo.core.errors import InputError, MachineryError
from evo.repo.git import git
from evo.repo.snapshot import MAX_BYTES, MAX_FILES

_LINK, _EXECUTABLE = "120000", "100755"


class Entry(NamedTuple):
    """A file or a link in a commit."""

    mode: str
    blob: str


@dataclass(frozen=True)
class History:
    """The commits of the repository that holds `folder`, as far as they bear on that folder."""

    folder: Path

    def holds(self, revision: str) -> bool:
        """Whether `revision` names a commit here."""
        with suppress(MachineryError):
            return self.folder.is_dir() and bool(self.resolve(revision))
        return False

    def resolve(self, revision: str) -> str:
        """The hash of a commit."""
        return self._text("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()

    def commits(self, since: str | None = None) -> list[str]:
        """The commits of HEAD with one parent, the newest first. `since` is a day or a revision."""
        if not self.holds("HEAD"):
            raise InputError(f"{self.folder} is not a git repository with commits. Name a clone.")
        bounds = [self._bound(since)] if since else []
        return self._text("rev-list", "--min-parents=1", "--max-parents=1", *bounds, "HEAD", "--").split()

    def describe(self, commit: str) -> tuple[str, str]:
        """The commit's day, and its message."""
        text = self._text("rev-list", "--max-count=1", "--encoding=UTF-8", "--format=%cs%n%B", commit, "--")
        _, day, message = text.split("\n", 2)
        return day, message

    def changed(self, commit: str) -> dict[str, int]:
        """How many lines the commit adds and removes in each file that it changes."""
        how = ("-r", "-z", "--numstat", "--no-renames", "--relative")
        text = self._text("diff-tree", *how, f"{commit}^", commit)
        rows = (row.split("\t", 2) for row in text.split("\0") if row)
        return {path: 0 if added == "-" else int(added) + int(removed) for added, removed, path in rows}

    def tree(self, commit: str) -> dict[str, Entry]:
        """The commit's files and links. Submodules are left out."""
        entries, total = {}, 0
        for row in filter(None, self._text("ls-tree", "-rlz", commit).split("\0")):
            facts, path = row.split("\t", 1)
            mode, kind, blob, size = facts.split()
            if {"", ".", "..", ".git"} & set(path.lower().split("/")):
                raise InputError(f"The commit holds the path {path}, which git itself would not check out.")
            if kind == "blob":
                entries[path] = Entry(mode, blob)
                total += int(size) if size.isdigit() else 0
        if len(entries) > MAX_FILES or total > MAX_BYTES:
            raise InputError(
                f"The commit is over the limit of {MAX_FILES:,} files and {MAX_BYTES // 10**9} GB."
            )
        return entries

    def read(self, entries: Mapping[str, Entry]) -> Iterable[tuple[str, bytes]]:
        """The stored bytes of each entry. No filter runs, and no attribute applies."""
        asked = "".join(f"{entry.blob}\n" for entry in entries.values()).encode()
        stream = io.BytesIO(self._git("cat-file", "--batch", stdin=asked))
        for path in entries:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise InputError(f"The clone lacks the content of {path}. Use a full clone.")
            yield path, stream.read(int(size) + 1)[:-1]

    def export(self, entries: Mapping[str, Entry], root: Path) -> None:
        """Write `entries` beneath `root`."""
        try:
            # With all folders made first, nothing can be written through a link.
            for path in entries:
                (root / path).parent.mkdir(parents=True, exist_ok=True)
            for path, data in self.read(entries):
                if entries[path].mode == _LINK:
                    (root / path).symlink_to(decode(data))
                else:
                    (root / path).touch(0o755 if entries[path].mode == _EXECUTABLE else 0o644, exist_ok=False)
                    (root / path).write_bytes(data)
        except OSError as error:
            raise MachineryError(f"Cannot write {path}: {error.strerror}.") from None

    def _bound(self, since: str) -> str:
        with suppress(ValueError):
            return f"--since={date.fromisoformat(since)}T00:00:00Z"
        if not self.holds(since):
            raise InputError(
                f"--since: '{since}' is neither a day, such as 2024-01-31, nor a commit or a tag."
            )
        return f"^{self.resolve(since)}"

    def _text(self, *args: str) -> str:
        return decode(self._git(*args))

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        # A partial clone would fetch what it lacks, and store it.
        return git(self.folder, "-c", "protocol.allow=never", *args, stdin=stdin, personal=True)
