"""Which file a block means, from the lines above it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from evo.core.candidate import Files, encode, printable
from evo.core.errors import RefusedEditError
from evo.edits.blocks import FENCE
from evo.edits.lines import UNKNOWN

_LINES_READ, _LONGEST_LINE, _LONGEST_NAME = 6, 1000, 255
_DRESSING = re.compile(
    r"""(?:[#>*`"'\[(\s]|//|/\*|<!--|[-+]+\s|\d+[.)]\s|<\w+>|<\w+\s\w+=
          |(?:(?:new|create|edit|update|in)\s)?(?:file\s?)?(?:file|path|name)[*\s]*[:=])*+
        (?P<name>.*?)
        (?::\d+(?:[-:]\d+)?)? (?:\s\([\w\s-]+\))? (?:[*`"'\]):>\s]|\*/|-->|</\w+>|\s\([\w\s-]+\)){0,9}""",
    re.IGNORECASE | re.VERBOSE,
)
_PATH = re.compile(r"\S*(?:/\S*[^\s.]|\.[A-Za-z]\w*)")
_MENTION = re.compile(r"[\w./\\-]*\w")
_PLACEHOLDER = re.compile(r"/?path/(?:in/the|to)/.*")
_NAME_IT = "Write the file's path, relative to the repository, alone on the line above `<<<<<<< SEARCH`."


def named(lead: Sequence[str], files: Files, shown: Sequence[str]) -> list[str]:
    """The files that a path on a line of its own can mean; none if there is no such line."""
    for distance, line in enumerate(_readable(lead)):
        name = _undressed(line)
        if exact := _existing(line, files):
            return [exact]
        if _PATH.fullmatch(name) and not re.search("[(=]|://", name):
            _check(name)
            if found := _ending_in(name, shown, files) or _ending_in(name, files, files):
                return found
            if not distance and not _PLACEHOLDER.fullmatch(name):
                nearest = get_close_matches(name, shown, n=1) or _ending_in(name.split("/")[-1], files, files)
                offer = f" Did you mean {nearest[0]}?" if nearest else ""
                raise RefusedEditError(f"There is no file {name}.{offer} To create one, leave SEARCH empty.")
        elif mentioned([line], files, shown):
            break
    return []


def mentioned(lead: Sequence[str], files: Files, shown: Sequence[str]) -> list[str]:
    """The files that the nearest sentence to speak of any mentions. These are no more than a guess."""
    for line in _readable(lead):
        names = [name for name in map(_normal, _MENTION.findall(line)) if _PATH.fullmatch(name)]
        if found := [
            path for name in names for path in ([name] if name in files else _ending_in(name, shown, files))
        ]:
            return list(dict.fromkeys(found))
    return []


def new_path(lead: Sequence[str], files: Files) -> str:
    """The path of the file that a block with an empty SEARCH makes, or fills if it is there already."""
    line = next(iter(_readable(lead)), "")
    name = _undressed(line)
    if exact := _existing(line, files):
        return exact
    if " " in name and line != f"`{name}`":
        quoted = [word for word in re.findall("`([^`]+)`", line) if _PATH.fullmatch(word)]
        name = _normal(quoted[0]) if len(quoted) == 1 else ""
    is_prose = not _PATH.fullmatch(name) and line.rstrip("*").endswith((":", ".", "!"))
    if not name or is_prose or _PLACEHOLDER.fullmatch(name):
        raise RefusedEditError(f"An empty SEARCH makes a new file, but no path is given. {_NAME_IT}")
    _check(name)
    if _is_absolute(name) or name.endswith("/") or UNKNOWN in name:
        raise RefusedEditError(f"No file can be made at {name}. {_NAME_IT}")
    if name.startswith(("a/", "b/")) and not any(path.startswith(name[:2]) for path in files):
        name = name[2:]
    return name if name in files else _vacant(name, files, spelt_out=f"./{name}" in line)


def _vacant(name: str, files: Files, *, spelt_out: bool) -> str:
    for path in files:
        if nested(name, path):
            raise RefusedEditError(
                f"{name} collides with {path}: a name is a file or a folder. Choose another."
            )
        if path.endswith(f"/{name}") and not spelt_out:
            raise RefusedEditError(
                f"{name} may mean {path}. To change that file, name it in full and copy its lines into "
                f"SEARCH. To make a new file, write ./{name}."
            )
    return name


def nested(one: str, other: str) -> bool:
    """Whether one path lies beneath the other, so that they cannot both be files."""
    return one.startswith(f"{other}/") or other.startswith(f"{one}/")


def _readable(lead: Sequence[str]) -> list[str]:
    return [line for line in lead[:_LINES_READ] if len(line) <= _LONGEST_LINE and _undressed(line)]


def _existing(line: str, files: Files) -> str | None:
    return next(
        (path for path in (line, line.strip("`"), *_spellings(_undressed(line))) if path in files), None
    )


def _undressed(line: str) -> str:
    """`line` without the Markdown, labels and line numbers that models put around a path."""
    if fence := FENCE.fullmatch(line):
        line = next(filter(_PATH.fullmatch, re.split(r"""[\s:="'{}]""", fence[2])), "")
    dressed = _DRESSING.fullmatch(line)
    return _normal(dressed["name"] if dressed else line)


def _normal(name: str) -> str:
    name = name.replace("\\_", "_").replace("\\", "/") if "/" in name else name.replace("\\", "/")
    return re.sub(r"(?<![^/])\./+|(?<=[^:]/)/+", "", name)


def _spellings(name: str) -> Iterator[str]:
    """`name`, then what is left of it without a diff's prefix or the folders above the repository."""
    yield name
    if name.startswith(("a/", "b/")):
        yield name[2:]
    if _is_absolute(name) and ".." not in name.split("/"):
        yield from (name[slash.end() :] for slash in re.finditer("/", name))


def _is_absolute(name: str) -> bool:
    return posixpath.isabs(name) or bool(re.match("~/|[A-Za-z]:/", name))


def _ending_in(name: str, paths: Sequence[str] | Files, files: Files) -> list[str]:
    spell = printable if UNKNOWN in name else str
    return sorted(path for path in paths if f"/{spell(path)}".endswith(f"/{name}") and path in files)


def _check(name: str) -> None:
    parts = name.lower().split("/")
    if ".." in parts or ".git" in parts or "." in parts:
        raise RefusedEditError(f"{name!r} is not among the repository's files. {_NAME_IT}")
    if not name.isprintable() or any(len(encode(part)) > _LONGEST_NAME for part in parts):
        raise RefusedEditError(f"{name[:80]!r} cannot be a file's name. {_NAME_IT}")
