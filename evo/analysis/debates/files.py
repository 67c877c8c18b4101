"""Saving debates and their comparisons, and reading debates back."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from evo import journal
from evo.analysis.debates import comparing, proceedings
from evo.analysis.debates.comparing import TwoDebates
from evo.analysis.debates.proceedings import Proceedings
from evo.core.candidate import printable
from evo.core.errors import EvoError, InputError
from evo.core.paths import expanded
from evo.journal.debates import Debate
from evo.journal.records import Proposed

MAX_BYTES = 50_000_000
_OPENING = re.compile(
    rf'# ({proceedings.TITLE}\n\n```|{comparing.TITLE}\n)|{{\n  "debate_format"'
    rf"|<!doctype.*<title>{comparing.TITLE}<",
    re.DOTALL,
)


def load(path: str | os.PathLike[str]) -> Proceedings:
    """The debate in a run's folder, or in a JSON file that `evo ask` has saved."""
    path = expanded(path)
    try:
        if (path / journal.FILE_NAME).is_file() and (found := Proceedings.of(path.resolve())):
            return found
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return TypeAdapter(Proceedings).validate_json(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except (ValidationError, UnicodeDecodeError):
        pass
    raise InputError(f"{path} holds no debate. Name the folder of a run that had one, or its debate.json.")


def is_only_a_debate(name: str) -> bool:
    """Whether `name` is a JSON file, or the folder of a run that debated and proposed no patch."""
    path = expanded(name)
    with suppress(OSError):
        if (path / journal.FILE_NAME).is_file():
            return any(journal.read(path, Debate)) and not any(journal.read(path, Proposed))
    return path.suffix.lower() == ".json"


def checked_target(name: str, suffixes: Collection[str]) -> Path:
    """The file `name`, if it can be saved to without the loss of a person's own."""
    path = expanded(name)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{name}: the format is told by the name. End it in {' or '.join(suffixes)}.")
    try:
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Make it, or name another file.")
        if path.exists() and not (path.is_file() and _is_ours(path)):
            raise InputError(f"{path} exists, and is no saved debate. Move it, or name another file.")
    except OSError as error:
        raise InputError(f"Cannot save to {path}: {error.strerror}. Name another file.") from None
    return path


def _is_ours(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        opening = file.read(1000)
    return not opening or bool(_OPENING.match(opening))


def save(what: Proceedings | TwoDebates, path: Path) -> None:
    """Write `what` in the format that the suffix of `path` names."""
    suffix = path.suffix.lower()
    if suffix == ".html" and isinstance(what, TwoDebates):
        text = what.to_html()
    else:
        text = what.to_json() if suffix == ".json" else what.to_markdown()
    try:
        path.write_text(printable(text), encoding="utf-8")
    except OSError as error:
        raise EvoError(f"Cannot write {path}: {error.strerror}.") from None


def save_beside(folder: Path) -> None:
    """Write debate.md and debate.json into a run's folder, if the run had a debate."""
    if found := Proceedings.of(folder):
        for name in ("debate.md", "debate.json"):
            save(found, folder / name)
