"""A prompt's blocks as a slash command and a text."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from acp import schema

from evo.core.errors import InputError, did_you_mean
from evo.core.markdown import fenced

Block = (
    schema.TextContentBlock
    | schema.ImageContentBlock
    | schema.AudioContentBlock
    | schema.ResourceContentBlock
    | schema.EmbeddedResourceContentBlock
)
COMMANDS = {
    "fix": "Make the failing tests pass",
    "work": "Carry out the last plan",
    "resume": "Continue the last run, or offer its patch again",
}


def read(blocks: Sequence[Block], cwd: Path) -> tuple[str | None, str]:
    """The command, if any, and the rest. A file is named where it stands, and what is embedded follows."""
    words, embedded = [], []
    for block in blocks:
        match block:
            case schema.TextContentBlock(text=text):
                words.append(text.strip(" "))
            case schema.ResourceContentBlock(uri=uri):
                words.append(_name(uri, cwd))
            case schema.EmbeddedResourceContentBlock(
                resource=schema.TextResourceContents(uri=uri, text=text)
            ):
                words.append(_name(uri, cwd))
                embedded.append(f"{words[-1]}:\n{fenced(text)}")
            case _:
                raise InputError("evo reads text alone. Leave out images, sounds and binary files.")
    said = "\n\n".join([" ".join(words), *embedded]).strip()
    if not (typed := re.fullmatch(r"/(\w+)(\s.*)?", said, re.DOTALL)):
        return None, said
    if (name := typed[1].lower()) in COMMANDS:
        return name, (typed[2] or "").strip()
    if typed[2]:  # Such as "/health should return 200".
        return None, said
    raise InputError(f"There is no command /{name[:40]}. {did_you_mean(name[:40], COMMANDS)}")


def _name(uri: str, cwd: Path) -> str:
    """Agents work on a copy of the repository, where only a relative path holds."""
    if not (found := re.fullmatch(r"file://(?:localhost)?(/[^?#]*)[^#]*(#.*)?", uri)):
        return f"`{uri}`"
    path = Path(os.path.normpath(unquote(found[1])))
    return f"`{path.relative_to(cwd) if path.is_relative_to(cwd) else path}{found[2] or ''}`"
