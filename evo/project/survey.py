"""What this machine and this repository offer to a run."""

import os
import shlex
import shutil
from contextlib import suppress
from dataclasses import dataclass

from evo.core.errors import InputError
from evo.evaluation.toolchain.commands import find_test
from evo.experiment import named_agents
from evo.models.routes import KEY_VARIABLES
from evo.project import ollama
from evo.repo import load_task

_PAID = ("anthropic", "openai", "gemini")


@dataclass(frozen=True)
class Survey:
    """All that `evo init` found. It starts no program, and holds no key's value."""

    agents: list[str]
    keys: dict[str, str]
    """By preset of `models`, the name of its variable, where that is set."""
    ollama_address: str
    ollama_models: list[str]
    test: str | None

    @classmethod
    def take(cls, *, of_project: bool) -> "Survey":
        """Look around, in the working folder too if it is `of_project`."""
        server, served, test = ollama.address(), [], None
        with suppress(InputError):
            served = ollama.for_code(ollama.models(server))
        if of_project:
            with suppress(InputError):
                task = load_task(".")
                test = task.test or find_test(task.repo)
        keys = {
            name: KEY_VARIABLES[name] for name in _PAID if os.environ.get(KEY_VARIABLES[name], "").strip()
        }
        return cls(installed_agents(), keys, server, served, test)

    @property
    def paid(self) -> dict[str, str]:
        """By value of `models` that may cost money, why it is on offer."""
        by_key = {name: f"paid; {variable} is set" for name, variable in self.keys.items()}
        return dict.fromkeys(self.agents, "an installed agent, on your own plan or key") | by_key


def installed_agents() -> list[str]:
    """The built-in agents whose program is on the PATH."""
    commands = {name: keys.get("command") for name, keys in named_agents.presets().items()}
    words = {name: shlex.split(each) if isinstance(each, str) else each for name, each in commands.items()}
    return [name for name, command in words.items() if command and shutil.which(command[0])]
