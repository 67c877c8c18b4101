"""Where evo.yaml and .env lie, and whether they are the user's own."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from evo.core.errors import InputError
from evo.repo.git import is_foreign, top_of

MAX_BYTES = 1_000_000


def user_folder() -> Path:
    """The folder of the files that hold for all of the user's projects."""
    return Path(os.environ.get("EVO_CONFIG_HOME") or user_config_path("evo")).absolute()


def find(name: str) -> list[Path]:
    """The user's file of this name and the project's, of those that exist."""
    if os.environ.get("EVO_IGNORE_FILES", "0") not in ("", "0"):
        return []
    here = Path.cwd()
    top = top_of(here) or here
    above = (folder / name for folder in (here, *here.parents) if folder.is_relative_to(top))
    # Unlike Path's, this is false for a file in a folder that cannot be entered.
    exists = os.path.isfile
    nearest = list(filter(exists, above))[:1]
    return list(dict.fromkeys([*filter(exists, [user_folder() / name]), *nearest]))


def read_text(file: Path) -> str:
    """The text of one of these files."""
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} is over the limit of {MAX_BYTES:,} bytes. Shorten it.")
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8. Save it with that encoding.") from None
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


def is_trusted(file: Path, keys: Mapping[str, object]) -> bool:
    """Whether the `keys` of `file` may take effect: the user wrote them, or has accepted these values."""
    if not keys or file.parent == user_folder():
        return True
    with suppress(OSError):
        if _record(file).read_text() == _hash(keys):
            return True
    if is_foreign(file):
        return False
    if top_of(file.parent):
        with suppress(InputError):  # So that committing one's own file does not make it foreign.
            trust(file, keys)
    return True


def trust(file: Path, keys: Mapping[str, object]) -> None:
    """Accept these `keys` of `file`, until one of them changes."""
    record = _record(file)
    try:
        record.parent.mkdir(0o700, parents=True, exist_ok=True)
        record.write_text(_hash(keys))
    except OSError as error:
        raise InputError(
            f"Cannot write to {record.parent}: {error.strerror}. Name another place with EVO_CONFIG_HOME."
        ) from None


def _record(file: Path) -> Path:
    return user_folder() / "trusted" / hashlib.sha256(bytes(file)).hexdigest()


def _hash(keys: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(keys, sort_keys=True).encode()).hexdigest()
