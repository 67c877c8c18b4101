"""One spec: a Markdown file, what it asks for, and what is wrong with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import yaml
from markdown_it import MarkdownIt

from evo.core.candidate import digest
from evo.core.errors import did_you_mean

MAX_BYTES = 100_000
PROBLEM, REQUIREMENTS, CRITERIA = SECTIONS = ("Problem", "Requirements", "Acceptance criteria")
KEYS = ("depends_on", "tests", "test")

NUMBER = re.compile(r"[*_`\[]*REQ[- ]?(\d{1,9})(?!\.?\d)[*_`\]:.)–— -]*(.*)", re.IGNORECASE)  # noqa: RUF001
BOX = re.compile(r"\[([ xX])\]\s+(\S.*)", re.DOTALL)
_FRONT = re.compile(r"\s*^--- *\n(.*?)^(?:---|\.\.\.) *$", re.DOTALL | re.MULTILINE)


class Problem(NamedTuple):
    """A fault of a spec, with its remedy."""

    line: int
    message: str


class Block(NamedTuple):
    """A heading, a paragraph, or an item of a list that is in no other."""

    line: int
    kind: str
    """`h1` to `h6`, `item` or `text`."""
    text: str


@dataclass(frozen=True)
class Spec:
    """A spec as it was read. One with `problems` is malformed."""

    path: Path
    text: str = ""
    """Without the front matter."""
    depends_on: dict[str, int] = field(default_factory=dict)
    """Each name, with its line."""
    tests: tuple[str, ...] = ()
    """The tests that show it, as for a task's `must_pass`."""
    test: str | None = None
    """The command that shows it."""
    ticked: bool = False
    """Whether a person has ticked every criterion."""
    problems: tuple[Problem, ...] = ()

    @property
    def name(self) -> str:
        """That of its file, in lower case."""
        return self.path.stem.casefold()

    @property
    def version(self) -> str:
        """Changes with what it asks for, and not with its layout or its ticks."""
        return digest([self.name, re.sub(r"\[[xX]\]", "[ ]", self.text).split(), self.tests, self.test])[:8]


def read(path: Path) -> Spec:
    """The spec in a file. One that cannot be read is malformed."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            problem = f"It is over the limit of {MAX_BYTES:,} bytes. Split it."
        else:
            return parse(path, re.sub(r"\r\n?", "\n", content.decode("utf-8-sig")).replace("\xa0", " "))
    except OSError as error:
        problem = f"It cannot be read: {error.strerror}."
    except UnicodeDecodeError:
        problem = "It is not UTF-8. Save it with that encoding."
    return Spec(path, problems=(Problem(1, problem),))


def parse(path: Path, text: str) -> Spec:
    """The spec at `path`, if that held `text`."""
    spec = Spec(path)
    if front := _FRONT.match(text):
        spec = _front_matter(path, "\n" * text.count("\n", 0, front.start(1)) + front[1])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    found = blocks(text)
    criteria = [BOX.match(each.text) for each in section(found, CRITERIA) if each.kind == "item"]
    ticked = bool(criteria) and all(box and box[1] != " " for box in criteria)
    problems = sorted([*spec.problems, *_of_sections(found), *_of_requirements(found), *_of_criteria(found)])
    return replace(spec, text=text.strip(), ticked=ticked, problems=tuple(problems))


def blocks(text: str) -> list[Block]:
    """Those of a Markdown text. What stands in code or in a comment is none."""
    tokens, found = MarkdownIt().parse(text), []
    for index, token in enumerate(tokens):
        if token.type in ("heading_open", "paragraph_open") and token.level == 0 and token.map:
            kind = "text" if token.tag == "p" else token.tag
            found.append(Block(token.map[0] + 1, kind, tokens[index + 1].content))
        elif token.type == "list_item_open" and token.level == 1 and token.map:
            is_text = tokens[index + 1].type == "paragraph_open"
            found.append(Block(token.map[0] + 1, "item", tokens[index + 2].content if is_text else ""))
    return found


def section(found: list[Block], name: str) -> list[Block]:
    """The headings called `name`, each with all that is beneath it."""
    inside, level = [], None
    for block in found:
        if (
            block.kind[0] == "h"
            and re.findall(r"[^\W\d_]+", block.text.casefold()) == name.casefold().split()
        ):
            level = block.kind
        elif block.kind[0] == "h" and level and block.kind <= level:
            level = None
        inside += [block] if level else []
    return inside


def _of_sections(found: list[Block]) -> Iterator[Problem]:
    headings = {block for name in SECTIONS for block in section(found, name)[:1]}
    if not (found and found[0].kind == "h1" and found[0].text) or found[0] in headings:
        yield Problem(
            found[0].line if found else 1, "It has no title. Begin with a line such as `# Health check`."
        )
    for name in SECTIONS:
        if not (inside := section(found, name)):
            yield Problem(1, f"The section `## {name}` is missing. Add it.")
        elif not inside[1:]:
            yield Problem(inside[0].line, f"The section {name} is empty. Fill it in.")


def _of_requirements(found: list[Block]) -> Iterator[Problem]:
    inside, seen, is_detail = section(found, REQUIREMENTS), dict[int, int](), False
    for block in inside[1:]:
        is_detail = bool(NUMBER.match(block.text)) if block.kind[0] == "h" else is_detail
        if block.kind == "item" and not (is_detail or NUMBER.match(block.text)):
            yield Problem(block.line, "This requirement has no number. Begin it with one, such as REQ-1.")
        for line, text in enumerate(block.text.split("\n"), block.line):
            if not (numbered := NUMBER.match(text.strip())):
                continue
            if (first := seen.setdefault(number := int(numbered[1]), line)) != line:
                yield Problem(line, f"REQ-{number} is on line {first} already. Give it a number of its own.")
            elif not numbered[2] and block.kind == "item" and "\n" not in block.text:
                yield Problem(line, f"REQ-{number} says nothing. Fill it in.")
    if inside[1:] and not seen and all(block.kind != "item" for block in inside):
        yield Problem(inside[0].line, "There is no requirement. Write each as `- REQ-1: ...`.")


def _of_criteria(found: list[Block]) -> Iterator[Problem]:
    inside = section(found, CRITERIA)
    items = [block for block in inside if block.kind == "item"]
    for item in items:
        if not BOX.match(item.text):
            yield Problem(item.line, "This criterion is not a checkbox with a text. Write it as `- [ ] ...`.")
    if inside[1:] and not items:
        yield Problem(inside[0].line, "There is no criterion. Write each as `- [ ] ...`.")


def _front_matter(path: Path, text: str) -> Spec:
    """From YAML's nodes, which know their lines, and keep `test: true` and `007` as they were typed."""
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
        why = getattr(error, "problem", None) or "it cannot be read"
        return Spec(path, problems=(Problem(line, f"The front matter is not valid YAML: {why}."),))
    if root is not None and not isinstance(root, yaml.MappingNode):
        return Spec(
            path, problems=(Problem(1, "The front matter must hold keys, such as `depends_on: [a]`."),)
        )
    values: dict[str, dict[str, int]] = {}
    problems = []
    for name, node in root.value if root else ():
        key, line = name.value.casefold() if isinstance(name.value, str) else "", name.start_mark.line + 1
        items = node.value if isinstance(node, yaml.SequenceNode) and key != "test" else [node]
        if key not in KEYS:
            problems.append(Problem(line, f"'{key}' is not a known key. {did_you_mean(key, KEYS)}"))
        elif key in values:
            problems.append(Problem(line, f"{key} is given twice. Keep one."))
        elif not all(isinstance(each, yaml.ScalarNode) for each in items):
            problems.append(
                Problem(line, f"{key} must be {'a command' if key == 'test' else 'a list of names'}.")
            )
        else:
            given = (each for each in items if each.value.strip() and not each.tag.endswith(":null"))
            values[key] = {each.value.strip(): each.start_mark.line + 1 for each in given}
    depends_on = {
        Path(each.strip()).name.casefold().removesuffix(".md"): line
        for names, line in values.get("depends_on", {}).items()
        for each in names.split(",")
    }
    tests, test = tuple(values.get("tests", ())), next(iter(values.get("test", ())), None)
    return Spec(path, "", depends_on, tests, test, problems=tuple(problems))
