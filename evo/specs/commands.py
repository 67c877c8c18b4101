"""From the keys that a person types to the configs of an interview and of a night."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evo import journal
from evo.analysis.result import Result
from evo.branches.planning import Conduct, config_of, refuse
from evo.branches.runs import user_task
from evo.core.errors import EvoError, InputError
from evo.experiment.ensemble import assemble
from evo.experiment.members import Member
from evo.experiment.settings import Config, Settings
from evo.journal.records import Planned
from evo.runtime import Budget
from evo.specs import shelf, writing
from evo.specs.interview import MOST_QUESTIONS

log = logging.getLogger(__name__)

USUAL_CAP = 2.0
"""In dollars, for a night that has no other. It is that of the paid presets."""
_OF_THE_SPEC = ("goal", "plan", "start", "wish.reproduce")
_WHY_NOT = "it has no use with specs"
_NO_MODEL = ("models=scripted", "models.fast.replies=''")


def auto_config(keys: Sequence[str]) -> Config:
    """That of each run, before its spec is filled in. The strategy is the ratchet unless one is typed."""
    refuse(keys, _OF_THE_SPEC, _WHY_NOT)
    config = config_of(["strategy=ratchet", *keys], start=None, plan={"text": None, "only": False})
    settings, typed = Settings.of(config), {each.partition("=")[0].lstrip("+~") for each in keys}
    if (
        settings.budget.usd is None
        and "budget.usd" not in typed
        and any(map(_is_paid, assemble(settings).members))
    ):
        return config | {"budget": config["budget"] | {"usd": USUAL_CAP}}
    return config


def _is_paid(member: Member) -> bool:
    """A server of the user's own is taken to be free, unless it is given a price."""
    _, price = member.seated(Budget())
    is_own = member.model is None or getattr(member.model, "provider", None) == "endpoint"
    return bool(price) or (price is None and not is_own)


@dataclass
class Sitting:
    """An interview whose keys have been checked."""

    keys: Sequence[str]
    questions: int
    council: bool
    name: str | None

    def __post_init__(self) -> None:
        refuse(self.keys, (*_OF_THE_SPEC, "strategy", "test"), _WHY_NOT)
        if not 0 <= self.questions <= MOST_QUESTIONS:
            raise InputError(f"--questions must be from 0 to {MOST_QUESTIONS}.")
        self.name = self.name and self.name.removesuffix(".md")
        if self.name is not None and not re.fullmatch(r"\w[\w.-]{0,79}", self.name):
            raise InputError(f"'{self.name}' cannot name a spec. Use up to 80 letters, digits, - and _.")
        self._config = config_of(self.keys)
        self._folder = shelf.find(user_task(self._config).repo)
        if not assemble(Settings.of(self._config)).fills("plan"):
            if self.council:
                raise InputError(
                    "--council needs a language model, and the offline engine is none. Name one with models=."
                )
            log.info(
                "With no model, the questions are fixed and the spec is made of your answers. See models=."
            )
            self._config = config_of([*self.keys, *_NO_MODEL])

    def write(self, idea: str, conduct: Conduct, again: str) -> tuple[Path, Result]:
        """Hold the interview, or what is left of it, and save the spec. `again` is the command."""
        strategy = {
            "_target_": "evo.specs.interview.Interview",
            "questions": self.questions,
            "council": self.council,
        }
        # The repository's tests have no part in it, and there may be none yet.
        config = self._config | {
            "goal": idea,
            "test": "true",
            "start": None,
            "ci": False,
            "strategy": strategy,
        }
        result = conduct(config | {"plan": {"text": None, "author": None, "only": True}})
        if result.stop_reason == "interrupted":
            raise KeyboardInterrupt(f"Your answers are kept. To go on: {again}")
        planned = [entry.parse(Planned) for entry in journal.read(result.folder, Planned)]
        if result.error or not planned:
            raise EvoError(f"{result.error or result.verdict}\nYour answers are kept. To go on: {again}")
        return writing.save(planned[-1].text, self._folder, self.name), result
