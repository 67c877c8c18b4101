"""The service as one person's assistant, who works with the agents that are installed.

The choice is made in the run's own process, whose working folder is the one where evo.yaml is looked for.
"""

import os
import shlex
import shutil
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from evo.core.errors import InputError
from evo.experiment import evo_yaml
from evo.experiment.composer import Composer
from evo.experiment.folder import read_config
from evo.experiment.overrides import group_of
from evo.experiment.plan import RUNS
from evo.experiment.settings import Config
from evo.project.survey import installed_agents
from evo.serve.service.options import names_a_task
from evo.serve.service.requests import Limits, RunRequest
from evo.serve.service.runs import RunInfo
from evo.serve.service.service import Service
from evo.serve.service.shape import Shape, Text

if TYPE_CHECKING:
    from evo.serve.service.worker import Worker


@dataclass(frozen=True)
class Mode:
    """A way of working that a person can switch to."""

    description: str
    profile: str | None = None
    plan_only: bool = False


MODES = {
    "fast": Mode("A quarter of the candidates.", "cheap"),
    "balanced": Mode("Stops at the first patch that passes.", "balanced"),
    "powerful": Mode("Twice the candidates, all tried; a second agent reviews, if any.", "max_quality"),
    "plan-only": Mode("Writes a plan, and no patch.", plan_only=True),
}


class Crew(Shape):
    """Who works on a run."""

    writers: Text
    reviewers: list[Text]
    """Empty if the writers review, or nobody does."""
    offline: bool
    turn_seconds: float | None
    """The limit of one turn, if the writer is a program."""


class Assistant(Service):
    """Works on `home`, or on the task that the user has named. Its runs stop with it, even on a kill."""

    def __init__(self, home: Path, keys: Sequence[str] = ()) -> None:
        # A goal or a plan in evo.yaml is not what this person has asked for.
        super().__init__(home / RUNS, home, [*keys, "goal=null", "plan.text=null"])

    def take_on(self, mode: str, goal: str | None, plan: str | None = None) -> RunInfo:
        """Start a run in one of the `MODES`. With no `goal`, it is to make the failing tests pass."""
        way = MODES[mode]
        request = RunRequest(goal=goal, plan=plan, profile=way.profile, plan_only=way.plan_only)
        return self._launch("start", overrides=request.overrides(self._keys, self.home))

    def resume(self, id_: str, budget: Limits) -> RunInfo:
        return self._launch("resume", folder=str(self.catalogue.folder(id_)), overrides=budget.overrides)

    def crew(self, run: RunInfo) -> Crew | None:
        """`None` if the run has been refused meanwhile."""
        try:
            config = read_config(Path(run.folder))
        except InputError:
            return None
        fast, reviewers = config["models"]["fast"], config["roles"]["review"] or []
        reviewers = reviewers if isinstance(reviewers, list) else [reviewers]
        return Crew(
            writers=run.models,
            reviewers=[each for each in reviewers if isinstance(each, str)],
            offline=fast.get("_target_") == "evo.agents.OfflineAgent",
            turn_seconds=fast.get("timeout") if fast.get("command") else None,
        )

    def _launch(self, function: str, **arguments: object) -> RunInfo:
        folder = self.launcher.launch(f"{__name__}:{function}", self.home, server=os.getpid(), **arguments)
        return self.run(self.catalogue.add(folder))


def choose(overrides: Sequence[str]) -> list[str]:
    """`overrides`, with installed agents unless they or the working folder's evo.yaml name the models."""
    named = set(map(group_of, overrides))
    named.update(key for file in evo_yaml.read_all() for key in file.keys)
    if named & {"models", "experiment"}:
        if _calls_evo(_config(overrides)):
            raise InputError("One of the agents is evo itself, which would never end. Name other `models`.")
        return list(overrides)
    usable = _usable(overrides)
    if (first := next(usable, None)) is None:
        return list(overrides)
    writer, config = first
    chosen = [f"models={writer}", *overrides]
    has_panel = config["review"].get("_target_") == "evo.operators.Panel"
    if config.get("profile") == MODES["powerful"].profile and has_panel and not config["roles"]["review"]:
        other = next((name for name, _ in usable if _tool(name) != _tool(writer)), None)
        chosen += [f"roles.review=[{other}]"] if other else []
    return chosen


def _usable(overrides: Sequence[str]) -> Iterator[tuple[str, Config]]:
    """The installed agents, each with its config. A tool's own command comes before an adapter for it."""
    for name in sorted(installed_agents(), key=lambda name: name.endswith("-acp")):
        if not _calls_evo(config := _config([f"models={name}", *overrides])):
            yield name, config


def _tool(name: str) -> str:
    return name.partition("-")[0]


def _config(overrides: Sequence[str]) -> Config:
    if (config := Composer(overrides).single()) is None:
        raise InputError("Those keys make a sweep. Leave them out, or start it with evo run -m.")
    return config


def _calls_evo(config: Config) -> bool:
    nodes = [*config["models"].values(), *config["agents"].values()]
    for command in filter(None, (each.get("command") for each in nodes if isinstance(each, dict))):
        with suppress(ValueError, IndexError, TypeError):  # The agent itself says what is wrong with it.
            words = shlex.split(command) if isinstance(command, str) else command
            program = Path(os.path.realpath(shutil.which(words[0]) or words[0]))
            if program.name == "evo" or {("-m", "evo"), ("evo", "acp")} & set(pairwise(words)):
                return True
    return False


def start(worker: "Worker", server: int, overrides: list[str]) -> None:
    """The order to start a run."""
    from evo.serve.service import worker as orders

    _stop_with(server)
    orders.start(worker, choose(overrides if names_a_task(overrides) else ["task=.", *overrides]))


def resume(worker: "Worker", server: int, folder: str, overrides: list[str]) -> None:
    """The order to resume one."""
    from evo.serve.service import worker as orders

    _stop_with(server)
    orders.resume(worker, folder, overrides)


def _stop_with(server: int) -> None:
    """An editor may kill its agent outright, and nobody would see the run go on spending."""

    def watch() -> None:
        while os.getppid() == server:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
