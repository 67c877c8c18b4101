"""A finished run's patches."""

from pathlib import Path

from evo.branches.patching import read_patch
from evo.branches.runs import StoredRun
from evo.core.candidate import decode
from evo.core.errors import InputError
from evo.journal import records
from evo.serve.service.shape import Shape, Text


class Finalist(Shape):
    """A patch that did as well as any. The first is the search's own choice."""

    number: int
    chosen: bool
    authors: list[Text]
    confidence: float | None
    ratings: list[Text]
    diff: Text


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
            diff=decode(_content(run, each)),
        )
        for number, each in enumerate(run.finalists, 1)
    ]


def patch(folder: Path) -> bytes:
    """The chosen one, for `git apply`."""
    run = StoredRun.read(folder)
    return _content(run, run.chosen)


def _content(run: StoredRun, finalist: records.Finalist) -> bytes:
    if not (file := run.patch_of(finalist)).resolve().is_relative_to(run.folder):
        raise InputError(f"{file} leads out of the run's folder, and is not shown.")
    return read_patch(file)
