"""Rendering briefs and reviews as messages."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Annotated, Literal

import jinja2
from annotated_types import Ge
from jinja2.meta import find_undeclared_variables
from jinja2.sandbox import SandboxedEnvironment

from evo import edits
from evo.core.brief import Brief
from evo.core.candidate import Candidate, Files, printable
from evo.core.errors import InputError, did_you_mean
from evo.core.markdown import fenced
from evo.core.model import Message
from evo.core.report import Line
from evo.prompts.context import around, excerpts

Format = Literal["diff", "function"]

CHARACTERS_PER_TOKEN = 3.5
_BUILT_IN = Path(__file__).with_name("templates")
_BRIEF = {"goal", "failures", "test", "score", "findings", "patch", "inspirations", "tried", "setback"}
_VARIABLES = {
    "diff.system.jinja": set(),
    "diff.user.jinja": {*_BRIEF, "excerpts"},
    "function.system.jinja": set(),
    "function.user.jinja": {*_BRIEF, "path", "name", "code"},
    "review.system.jinja": {"criteria"},
    "review.user.jinja": {"criteria", "goal", "patch"},
}
_SECRET = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*"
    r"|\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|AIza|AKIA)(?=[\w-]*\d)[\w-]{16,}"
)


@dataclass(frozen=True)
class Prompts:
    """The templates, of which those in the folder `dir` replace ours, and the `tokens` of code to show."""

    dir: str | None = None
    tokens: Annotated[int, Ge(100)] = 1800

    def diff(self, brief: Brief, rng: Random) -> tuple[list[Message], list[str]]:
        """The messages that ask for SEARCH/REPLACE blocks, and the paths that they show."""
        shown = excerpts(brief.parent.candidate, brief.suspects, int(self.tokens * CHARACTERS_PER_TOKEN), rng)
        return self._messages("diff", {**_facts(brief), "excerpts": shown}), [each.path for each in shown]

    def function(self, brief: Brief, rng: Random) -> tuple[list[Message], Line] | None:
        """The messages that ask for one suspect function anew, and a line of it; `None` if none fits."""
        files = brief.parent.candidate
        weights: dict[tuple[str, str | None, int, int], float] = {}
        for suspect in brief.suspects:
            weights.setdefault(_rewritable(files, suspect.line), suspect.weight)
        while weights:
            # Squaring keeps most calls for the likeliest function, and still reaches the others.
            chosen = path, name, start, end = rng.choices(list(weights), [w**2 for w in weights.values()])[0]
            code = textwrap.dedent("".join(edits.split_lines(files[path])[start - 1 : end]))
            if len(code) <= self.tokens * CHARACTERS_PER_TOKEN:
                variables = {**_facts(brief), "path": path, "name": name, "code": code}
                return self._messages("function", variables), Line(path, start if name else 0)
            del weights[chosen]
        return None

    def review(self, goal: str, candidate: Candidate, criteria: Iterable[str]) -> list[Message]:
        """The messages that ask for a rating of `candidate` on each of `criteria`."""
        patch = edits.diff(Candidate(candidate.base), candidate, context=10)
        return self._messages("review", {"goal": goal, "patch": patch, "criteria": list(criteria)})

    @cached_property
    def sources(self) -> dict[str, str]:
        """The text of each template in use, checked: its name, its syntax and its variables."""
        paths = {name: _BUILT_IN / name for name in _VARIABLES}
        if self.dir is not None:
            own = sorted(Path(self.dir).expanduser().glob("*.jinja"))
            if not own:
                raise InputError(f"prompts.dir: {self.dir} holds no .jinja file. Copy one from {_BUILT_IN}.")
            paths |= {path.name.lower(): path for path in own}
        return {name: _checked(name, path) for name, path in paths.items()}

    @cached_property
    def _environment(self) -> jinja2.Environment:
        return _environment(self.sources)

    def _messages(self, kind: str, variables: Mapping[str, object]) -> list[Message]:
        def render(role: Literal["system", "user"]) -> Message:
            try:
                text = self._environment.get_template(f"{kind}.{role}.jinja").render(variables)
            except jinja2.TemplateError as error:
                raise InputError(f"The prompt template {kind}.{role}.jinja failed: {error}") from None
            return Message(role, _SECRET.sub("[secret]", printable(text).replace("\r\n", "\n")).strip())

        return [render("system"), render("user")]


def _environment(sources: Mapping[str, str]) -> jinja2.Environment:
    environment = SandboxedEnvironment(
        loader=jinja2.DictLoader(sources),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"fenced": fenced, "clip": _clip}
    return environment


def _checked(name: str, path: Path) -> str:
    if name not in _VARIABLES:
        raise InputError(f"{path} is not a template that evo uses. {did_you_mean(name, _VARIABLES)}")
    try:
        source = path.read_text("utf-8-sig")
        used = (
            set() if path.parent == _BUILT_IN else find_undeclared_variables(_environment({}).parse(source))
        )
    except (jinja2.TemplateSyntaxError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not a valid UTF-8 Jinja template: {error}") from None
    for unknown in sorted(used - _VARIABLES[name]):
        raise InputError(
            f"{path} uses the unknown variable '{unknown}'. See docs/models.md for the known ones."
        )
    return source


def _clip(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]}\n[cut]"


def _rewritable(files: Files, line: Line) -> tuple[str, str | None, int, int]:
    """The outermost function that holds `line`, or else its whole file."""
    text = files[line.path]
    holders = [each for each in edits.functions(line.path, text) if each.start <= line.number <= each.end]
    if not holders:
        return line.path, None, 1, text.count("\n") + 1
    outer = min(holders, key=lambda each: each.start)
    return line.path, outer.name, outer.start, outer.end


def _facts(brief: Brief) -> dict[str, object]:
    parent, failures = brief.parent.candidate, brief.failures
    original = Candidate(parent.base)
    return {
        "goal": brief.goal,
        "failures": {test: failure.message for test, failure in failures.items()},
        "test": _test_source(brief),
        "score": brief.parent.evaluation.score,
        "findings": [f"{each.line.path}: {each.message}" for each in brief.parent.evaluation.findings],
        "patch": edits.diff(original, parent, context=1),
        "inspirations": [edits.diff(original, each.candidate, context=1) for each in brief.inspirations],
        "tried": brief.tried,
        "setback": brief.setback,
    }


def _test_source(brief: Brief) -> str:
    """The code of the test in focus: its outermost frame, when that is in the test's own file."""
    files, failure = brief.parent.candidate, brief.failures.get(brief.focus or "")
    frames = [frame for frame in failure.frames if frame.path in files] if failure else []
    if not frames or not (brief.focus or "").startswith(f"{frames[0].path}::"):
        return ""
    span = around(files, frames[0])
    return textwrap.dedent("".join(edits.split_lines(files[frames[0].path])[span.start - 1 : span.stop - 1]))
