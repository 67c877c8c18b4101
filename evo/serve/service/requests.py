"""What a caller may ask for. No request can name a class, a command or a path outside the served folders."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from evo.core.errors import InputError, did_you_mean
from evo.experiment.overrides import from_python, group_of
from evo.repo import bundled_tasks
from evo.serve.service.shape import Request, Text

MAX_TEXT = 100_000
"""Characters of a goal, a plan or an answer."""

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]
"""Of a preset or an agent. It has no dot and no slash, so it is no class and no file."""
Words = Annotated[Text, Field(max_length=MAX_TEXT)]


class Limits(Request):
    """Parts of a budget. One that is left out stays as it is, so no request lifts a limit."""

    candidates: Annotated[int, Field(ge=0, lt=2**53)] | None = None
    usd: Annotated[float, Field(ge=0)] | None = None
    tokens: Annotated[int, Field(ge=0, lt=2**53)] | None = None
    minutes: Annotated[float, Field(gt=0)] | None = None

    @property
    def overrides(self) -> list[str]:
        """As keys of `evo run`."""
        return list(from_python({"budget": self.model_dump(exclude_none=True)}))


class RunRequest(Request):
    """A run to start. What is left out comes from the server's own keys, evo.yaml and evo's defaults."""

    task: Annotated[Text, Field(max_length=4096, pattern=r"^[^\x00]+$")] | None = None
    """A bundled challenge, or a repository or task folder within the server's working folder, such as `.`."""
    goal: Words | None = None
    """The wish in words. By default it is to make the failing tests pass."""
    strategy: Name | None = None
    models: Name | None = None
    """A preset such as `offline` or `anthropic`, or an agent such as `claude`."""
    profile: Name | None = None
    """`cheap`, `balanced` or `max_quality`."""
    seed: Annotated[int, Field(ge=0, lt=2**53)] | None = None
    budget: Limits = Limits()
    plan: Words | None = None
    """A plan to follow."""
    plan_only: bool = False
    """End the run once it has a plan."""

    def overrides(self, usual: Sequence[str], within: Path) -> list[str]:
        """As keys of `evo run`, after those of the `usual` ones that still fit."""
        chosen = self.model_dump(include={"strategy", "models", "profile"}, exclude_none=True)
        chosen = {group: name for group, name in chosen.items() if f"{group}={name}" not in usual}
        # The keys beneath one preset would be refused by another.
        kept = [each for each in usual if group_of(each) not in chosen]
        keys = {"task": self._task(within), "goal": _said(self.goal), "seed": self.seed}
        keys |= {"plan.text": _said(self.plan), "plan.only": self.plan_only or None}
        given = from_python({key: value for key, value in keys.items() if value is not None})
        return [*kept, *(f"{group}={name}" for group, name in chosen.items()), *given, *self.budget.overrides]

    def _task(self, within: Path) -> str | None:
        if self.task is None or self.task in bundled_tasks():
            return self.task
        path = Path(os.path.realpath(within / self.task))
        if not path.is_relative_to(within):
            raise InputError(f"task: {self.task} is outside {within}. Start the server in a folder above it.")
        if not os.path.isdir(path):  # noqa: PTH112  Path's own raises on a name that is too long.
            hint = did_you_mean(self.task, bundled_tasks())
            raise InputError(f"task: '{self.task}' is no folder in {within}, and no challenge. {hint}")
        return str(path)


class Reply(Request):
    """A person's answer to the question that a run is waiting on."""

    key: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
    """That of the question, so that no answer is taken for another's."""
    decision: Literal["approve", "change", "drop"] | None = None
    """Needed for a merge: merge the ticket, send it back to its engineer, or drop it."""
    text: Words = ""
    """The answer, or the comment on a decision."""

    def words(self, *, about_a_merge: bool) -> str:
        """As one would type it at a terminal."""
        text = self.text.strip()
        if about_a_merge != bool(self.decision):
            raise InputError(
                "A merge needs a decision: approve, change or drop."
                if about_a_merge
                else "This question is about no merge. Answer it with text, and no decision."
            )
        if not text and self.decision in (None, "change"):
            raise InputError("Say what should change." if self.decision else "The answer is empty.")
        return f"{self.decision}: {text}" if self.decision else text


def _said(text: str | None) -> str | None:
    return text if text and text.strip() else None
