"""Which files of the user's folder are documents, and their content."""

import hashlib
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from evo import journal
from evo.core.candidate import digest, encode
from evo.core.errors import InputError
from evo.core.paths import resolved
from evo.core.task import Task
from evo.repo.listing import listing
from evo.repo.secrets import is_secret

log = logging.getLogger(__name__)

MAX_FILES = 10_000
MAX_BYTES = 200_000_000
MAX_TEXT_BYTES = 2_000_000
MAX_PDF_BYTES = 50_000_000

PROSE = frozenset((".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".org", ".tex", ".pdf"))
_SOURCE = frozenset(
    (
        *(".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".rs", ".go", ".java", ".kt", ".cs"),
        *(".scala", ".c", ".h", ".cc", ".cpp", ".hpp", ".swift", ".rb", ".php", ".lua", ".r", ".jl", ".sh"),
        *(".sql", ".proto", ".graphql"),
    )
)
_BARE = frozenset(("readme", "changelog", "changes", "contributing", "faq", "news", "notes"))
_ANSWERS = ("hidden", "solution.patch")


@dataclass(frozen=True)
class Documents:
    """The `files` of `folder` by relative path, as they were when the run began."""

    folder: Path
    files: Mapping[str, bytes] = field(repr=False)

    @cached_property
    def digest(self) -> str:
        """The same for the same files, wherever the folder lies."""
        return digest({path: hashlib.sha256(data).hexdigest() for path, data in self.files.items()})


def locate(name: str) -> Path:
    """The folder that `knowledge` names."""
    folder = resolved(name)
    if not name.strip() or not os.path.isdir(folder):  # noqa: PTH112
        raise InputError(f"knowledge: '{name}' is not a folder. Name the folder that holds your documents.")
    return folder


def read_documents(name: str, task: Task | None = None, leave_out: Iterable[Path] = ()) -> Documents:
    """The documents in the folder `name`, bar what gives `task` away and what lies in `leave_out`."""
    folder = locate(name)
    try:
        files = _read(folder, _choose(folder, {*leave_out, *(_answers(task) if task else ())}))
    except OSError as error:
        raise InputError(f"knowledge: cannot read {error.filename}: {error.strerror}.") from None
    hidden = {encode(text) for text in task.hidden.values()} if task else set()
    if not (files := {path: data for path, data in files.items() if data not in hidden}):
        raise InputError(
            f"knowledge: {folder} holds no document that may be read. Markdown, text, reST, PDF and source "
            "files are; links, secrets, runs, environments, a task's answer and what git ignores are not."
        )
    return Documents(folder, files)


def _answers(task: Task) -> list[Path]:
    """Where the task's answer really lies: any of these may be a link."""
    own = [each for each in task.folder.iterdir() if each.name.lower() in _ANSWERS] if task.folder else []
    # A task with no answer of its own may be a mere copy of the user's tree, as on a branch of evo's.
    return [each.resolve() for each in (*own, *task.trees[1:])] if own else []


def _choose(folder: Path, barred: set[Path]) -> list[str]:
    @cache
    def is_barred(path: Path) -> bool:
        """The folders above `folder` count too, or naming a task's hidden/ would index it."""
        return path in barred or _is_private(path) or (path != path.parent and is_barred(path.parent))

    def is_document(path: Path) -> bool:
        known = path.suffix.lower() in PROSE | _SOURCE or path.name.lower() in _BARE
        return known and not path.is_symlink() and not is_secret(str(path)[1:]) and not is_barred(path)

    paths = sorted(
        {path for path, status in listing(folder) if status != "ignored" and is_document(folder / path)}
    )
    if len(paths) > MAX_FILES:
        raise InputError(f"knowledge: {folder} is over the limit of {MAX_FILES:,} documents. Name a part.")
    return paths


def _is_private(path: Path) -> bool:
    """Whether it is the answer of any task, a run's folder or an environment."""
    exists = os.path.exists
    if path.name.lower() in _ANSWERS and any(each.name.lower() == "repo" for each in path.parent.iterdir()):
        return True
    return exists(path / "pyvenv.cfg") or (exists(path / journal.FILE_NAME) and exists(path / "config.yaml"))


def _read(folder: Path, paths: Iterable[str]) -> dict[str, bytes]:
    files, total = {}, 0
    for path in paths:
        file, is_pdf = folder / path, path.lower().endswith(".pdf")
        if (size := file.stat().st_size) > (limit := MAX_PDF_BYTES if is_pdf else MAX_TEXT_BYTES):
            log.warning("knowledge: %s is left out, as it is over %d MB. Split it.", file, limit // 10**6)
        elif (total := total + size) > MAX_BYTES:
            raise InputError(
                f"knowledge: {folder} is over the limit of {MAX_BYTES // 10**6} MB. Name a part."
            )
        elif b"\0" in (data := file.read_bytes()) and not is_pdf:
            log.warning("knowledge: %s is left out, as it is not UTF-8. Save it with that encoding.", file)
        elif data.strip():
            files[path] = data
    return files
