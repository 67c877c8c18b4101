"""Writing a spec that passes the lint, whatever a model has drafted."""

import re
import string
import textwrap
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from evo.core.errors import InputError
from evo.specs.spec import BOX, CRITERIA, NUMBER, PROBLEM, REQUIREMENTS, SECTIONS, blocks, section

OUT_OF_SCOPE, RISKS = "Out of scope", "Risks"
MOST_ITEMS, LONGEST_ITEM = 12, 300
"""With these, a spec stays under its limit of bytes in any script."""

FRONT_MATTER = """\
---
depends_on: []  # the specs that come first
tests: []       # the tests that show it; with none, a model writes some
---
"""
_PLACEHOLDER = re.compile(r"<[^<>]*>|\W*(none|n/a)?\W*", re.IGNORECASE)


def compose(idea: str, draft: str, answered: Mapping[str, list[str]], notes: Iterable[str] = ()) -> str:
    """The spec: each section from the `draft`, or else from what the person has `answered` for it."""
    found, idea = blocks(_unfenced(draft)), _line(idea) or "An idea"
    parts = {}
    for name in (*SECTIONS, OUT_OF_SCOPE, RISKS):
        inside = section(found, name)[1:]
        listed = [each.text for each in inside if each.kind == "item" and name != PROBLEM]
        drafted = _items(listed or (each.text for each in inside if each.kind[0] != "h"))
        parts[name] = drafted or _items(answered.get(name, ()))
    titles = [each.text for each in found[:1] if each.kind == "h1"]
    titles = [each for each in _items([*titles, idea]) if not any(_heads(each, name) for name in parts)]
    requirements = parts[REQUIREMENTS] or _items([idea]) or ["An idea"]
    sections = {
        PROBLEM: [_literal(" ".join(parts[PROBLEM][:4]) or idea)],
        REQUIREMENTS: [f"- REQ-{number}: {each}" for number, each in enumerate(requirements, 1)],
        CRITERIA: [f"- [ ] {each}" for each in parts[CRITERIA] or requirements],
        **{name: [f"- {_literal(each)}" for each in parts[name]] for name in (OUT_OF_SCOPE, RISKS)},
        "Interview": [f"- {_literal(_line(each, 3 * LONGEST_ITEM))}" for each in notes],
    }
    title = textwrap.wrap(titles[0], 72)[0] if titles else "An idea"
    body = "".join(f"\n## {name}\n\n" + "\n".join(lines) + "\n" for name, lines in sections.items() if lines)
    return f"{FRONT_MATTER}\n# {_literal(title)}\n{body}"


def save(text: str, folder: Path, name: str | None) -> Path:
    """Write the spec to a new file, under `name` or its title. The same text is not written twice."""
    words = " ".join(re.findall(r"[^\W_]+", blocks(text.removeprefix(FRONT_MATTER))[0].text.lower()))
    stem = name or (textwrap.wrap(words, 40) or ["spec"])[0].replace(" ", "-")
    try:
        folder.mkdir(exist_ok=True)
        taken = {each.name.casefold(): each for each in folder.iterdir()}
        for number in count(1):
            path = folder / (f"{stem}.md" if number == 1 else f"{stem}-{number}.md")
            if other := taken.get(path.name.casefold()):
                if other.is_file() and other.read_bytes() == text.encode():
                    return other
            elif path.name.casefold() != "readme.md":
                break
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise InputError(
            f"Cannot write a spec in {folder}: {error.strerror}. Put that right, and type the same again."
        ) from None
    return path


def _unfenced(draft: str) -> str:
    """Models like to put a whole document into a code fence."""
    fenced = re.search(r"^(`{3,})(?:markdown|md)?\n(#.*)^\1", draft, re.DOTALL | re.MULTILINE)
    return fenced[2] if fenced and not re.search(r"^#", draft[: fenced.start()], re.MULTILINE) else draft


def _heads(title: str, name: str) -> bool:
    return bool(section(blocks(f"# {title[:72]}"), name))


def _items(texts: Iterable[str]) -> list[str]:
    """Without their boxes and numbers, the repeats, and the template's placeholders."""
    items = []
    for text in map(_line, texts):
        text = box[2] if (box := BOX.match(text)) else text
        text = numbered[2] if (numbered := NUMBER.match(text)) else text
        items += [] if _PLACEHOLDER.fullmatch(text) or not re.search(r"[^\W_]", text) else [text]
    return list(dict.fromkeys(items))[:MOST_ITEMS]


def _line(text: str, longest: int = LONGEST_ITEM) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return line if len(line) <= longest else f"{line[: longest - 3]}..."


def _literal(text: str) -> str:
    """So that it opens no heading, list, comment or fence."""
    if text[0] in string.punctuation and not re.match(r"`[^`]|\*\*\w|[\"'(]", text):
        return f"\\{text}"
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)
