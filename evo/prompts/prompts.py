"""Rendering briefs and reviews as messages."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Annotated, Literal

from annotated_types import Ge

from evo import edits
from evo.core.brief import Brief
from evo.core.candidate import Candidate, Files
from evo.core.model import Message
from evo.core.report import Line
from evo.prompts import templating
from evo.prompts.context import Excerpt, around, excerpts

Format = Literal["diff", "function"]

CHARACTERS_PER_TOKEN = 3.5
TEST_CHARACTERS = 1000


@dataclass(frozen=True)
class Prompts:
    """The templates, of which those in the folder `dir` replace ours, and the `tokens` of code to show."""

    dir: str | None = None
    tokens: Annotated[int, Ge(100)] = 1800

    def diff(self, brief: Brief, rng: Random) -> tuple[list[Message], list[str]]:
        """The messages that ask for SEARCH/REPLACE blocks, and the paths that they show."""
        shown = self._excerpts(brief, rng)
        paths = list(dict.fromkeys(each.path for each in shown))
        return self.messages("diff", {**_facts(brief), "excerpts": shown}), paths

    def function(self, brief: Brief, rng: Random) -> tuple[list[Message], Line] | None:
        """The messages that ask for a suspect function anew, and a line of it; `None` if none will do."""
        files = brief.parent.candidate
        weights: dict[tuple[str, str | None, int, int], float] = {}
        for suspect in brief.suspects:
            weights.setdefault(_rewritable(files, suspect.line), suspect.weight)
        while weights:
            # Squaring keeps most calls for the likeliest function, and still reaches the others.
            chosen = path, name, start, end = rng.choices(list(weights), [w**2 for w in weights.values()])[0]
            code = textwrap.dedent("".join(edits.split_lines(files[path])[start - 1 : end]))
            # A rewrite would put the blank in the place of a key that it was not shown.
            if len(code) <= self.tokens * CHARACTERS_PER_TOKEN and templating.blanked(code) == code:
                variables = {**_facts(brief), "path": path, "name": name, "code": code}
                return self.messages("function", variables), Line(path, start if name else 0)
            del weights[chosen]
        return None

    def work(self, brief: Brief, command: str | None) -> list[Message]:
        """The messages for an agent that reads and edits the files itself. `command` runs the tests."""
        lines = [f"{each.line.path}:{each.line.number}" for each in brief.suspects[:5]]
        return self.messages("work", {**_facts(brief), "suspects": lines, "command": command})

    def about(self, kind: str, brief: Brief, rng: Random, **more: object) -> list[Message]:
        """The messages of a `kind` that shows the task and its code, and asks for no edit."""
        return self.messages(kind, {**_facts(brief), "excerpts": self._excerpts(brief, rng), **more})

    def review(
        self, goal: str, candidate: Candidate, criteria: Iterable[str], points: Mapping[str, str] = {}
    ) -> list[Message]:
        """The messages that ask for a rating of `candidate` on `criteria`, which `points` may explain."""
        patch = edits.diff(Candidate(candidate.base), candidate, context=10)
        return self.messages(
            "review", {"goal": goal, "patch": patch, "criteria": list(criteria), "points": points}
        )

    @cached_property
    def sources(self) -> dict[str, str]:
        """The text of each template in use, checked: its name, its syntax and its variables."""
        return templating.load(self.dir)

    def _excerpts(self, brief: Brief, rng: Random) -> list[Excerpt]:
        return excerpts(brief.parent.candidate, brief.suspects, int(self.tokens * CHARACTERS_PER_TOKEN), rng)

    def messages(self, kind: str, variables: Mapping[str, object]) -> list[Message]:
        """The templates `kind.system.jinja` and `kind.user.jinja`, filled in."""

        def message(role: Literal["system", "user"]) -> Message:
            name = f"{kind}.{role}.jinja"
            return Message(role, templating.render(name, self.sources[name], variables))

        return [message("system"), message("user")]


def _rewritable(files: Files, line: Line) -> tuple[str, str | None, int, int]:
    """The outermost function that holds `line`, or else its whole file."""
    text = files[line.path]
    if outer := edits.function_at(line.path, text, line.number):
        return line.path, outer.name, outer.start, outer.end
    return line.path, None, 1, text.count("\n") + 1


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
    """The code of the test in focus; all of its file, if that imports something that does not exist yet."""
    files, failure = brief.parent.candidate, brief.failures.get(brief.focus or "")
    frames = [frame for frame in failure.frames if frame.path in files] if failure else []
    if not frames or any(each.line.path == frames[0].path for each in brief.suspects):
        return ""
    path, number = frames[0]
    if brief.focus == path:
        return files[path] if len(frames) == 1 else ""
    return textwrap.dedent(around(path, files[path], number, TEST_CHARACTERS))
