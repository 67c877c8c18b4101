"""A question as a run: a council that only plans, by default on a task with no code."""

from collections.abc import Sequence
from pathlib import Path

from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.experiment.overrides import from_python
from evo.experiment.settings import Config

MAX_QUESTION = 24_000
"""Characters. A prompt shows no more."""
_NO_CODE = Path(__file__).with_name("question")
_FIXED = ("goal", "strategy", "plan", "plan.text", "plan.author", "plan.only")


def config_to_ask(question: str, overrides: Sequence[str], config_dir: str | None = None) -> Config:
    """The config of the debate on `question`. Only a `task` among `overrides` brings code into it."""
    if not question.strip():
        raise InputError('The question is empty. Write it in quotes: evo ask "Which is better, A or B?"')
    if len(question) > MAX_QUESTION:
        raise InputError(f"The question is over the limit of {MAX_QUESTION:,} characters. Shorten it.")
    given = {each.lstrip("+~").partition("=")[0]: each for each in overrides}
    for key in _FIXED:
        if given.get(key) not in (None, "strategy=council", "strategy='council'"):
            raise InputError(f"{key} cannot be set for a question, which a council debates. Use evo run.")
    ours = {"strategy": "council", "goal": question, "plan": {"only": True, "text": None, "author": None}}
    task = {} if "task" in given else {"task": _NO_CODE}
    config = Composer([*overrides, *from_python(ours | task)], config_dir).single()
    if config is None:
        raise InputError("Those keys make a sweep. Start it with: evo run -m strategy=council plan.only=true")
    return config
