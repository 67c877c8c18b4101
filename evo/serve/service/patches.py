"""A finished run's patches."""

from contextlib import suppress
from pathlib import Path

from evo.branches.patching import blob_hash, original_blob, read_patch, taken_apart
from evo.branches.runs import StoredRun
from evo.core.candidate import decode
from evo.core.errors import InputError, MachineryError
from evo.journal import records
from evo.repo.git import git
from evo.serve.service.shape import Shape, Text


class Finalist(Shape):
    """A patch that did as well as any. The first is the search's own choice."""

    number: int
    chosen: bool
    authors: list[Text]
    confidence: float | None
    ratings: list[Text]
    diff: Text


class Change(Shape):
    """One file of a patch. It has neither text if it is not UTF-8, or what the run saw of it is gone."""

    path: Text
    """Absolute."""
    diff: Text
    old: str | None = None
    new: str | None = None
    is_plain: bool = False
    """Writing `new` is all that it takes."""


def finalists(folder: Path) -> list[Finalist]:
    """Those of the run in `folder`."""
    run = StoredRun.read(folder)
    chosen = run.chosen
    return [
        Finalist(
            **vars(each),
            number=number,
            chosen=each == chosen,
            ratings=run.ratings_of(each),
            diff=decode(read_patch(_file(run, each))),
        )
        for number, each in enumerate(run.finalists, 1)
    ]


def patch(folder: Path) -> bytes:
    """The chosen one, for `git apply`."""
    run = StoredRun.read(folder)
    return read_patch(_file(run, run.chosen))


def changes(folder: Path) -> list[Change]:
    """The chosen one, file by file; none if nothing beat the start."""
    if not (run := StoredRun.at(folder)).result.patch:
        return []
    with taken_apart(_file(run, run.chosen)) as (parts, bench):
        return [_change(run.task.repo, name, part, bench) for name, part in parts]


def _change(repo: Path, name: str, part: bytes, bench: Path) -> Change:
    bare, file, blob = Change(path=str(repo / name), diff=decode(part)), bench / name, original_blob(part)
    with suppress(MachineryError, OSError, UnicodeError):
        git(bench, "clean", "-dfxq")
        if (old := _original(repo / name, blob, repo) if blob else None) is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(old)
        git(bench, "apply", "--whitespace=nowarn", stdin=part)
        new = file.read_bytes().decode() if file.exists() else None
        is_plain = new is not None and b"\nnew file mode 100755\n" not in part
        texts = {"old": None if old is None else old.decode(), "new": new}
        return bare.model_copy(update=texts | {"is_plain": is_plain})
    return bare


def _original(file: Path, blob: str, repo: Path) -> bytes:
    """The content whose hash the patch names: from the disk, or else from git."""
    with suppress(OSError):
        if blob_hash(now := file.read_bytes()).startswith(blob):
            return now
    return git(repo, "cat-file", "blob", blob)


def _file(run: StoredRun, finalist: records.Finalist) -> Path:
    if not (file := run.patch_of(finalist)).resolve().is_relative_to(run.folder):
        raise InputError(f"{file} leads out of the run's folder, and is not shown.")
    return file
