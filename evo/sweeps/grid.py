"""The grid of a sweep: its settings, tasks and seeds, from the keys that were typed and an experiment's."""

import math
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Ge, Interval
from omegaconf import OmegaConf

from evo.core.candidate import digest
from evo.core.errors import InputError
from evo.core.paths import resolved
from evo.core.validation import build
from evo.experiment.composer import MAX_JOBS, Composer
from evo.experiment.overrides import from_command_line, from_python
from evo.experiment.plan import affects_result
from evo.experiment.settings import Config, section
from evo.repo.suites import find_tasks

_OF_THE_SWEEP = re.compile(r"[+~]*(out|suite|sweep|hydra)\b.*")
"""Keys that have one value for all jobs."""
_READ = ("task", "start", "knowledge", "prompts.dir")


@dataclass(frozen=True)
class Options:
    """The keys beneath `sweep`; docs/sweeps.md explains them."""

    jobs: Annotated[int, Interval(ge=1, le=1024)] | None = None
    usd: Annotated[float, Ge(0)] | None = None
    variants: tuple[str, ...] = ()
    dry_run: bool = False


@dataclass(frozen=True)
class Point:
    """One combination of values."""

    setting: tuple[str, ...]
    """Its overrides, bar the task and the seed."""
    config: Config


class Grid:
    """Every combination of the values in `composer`'s overrides. A typed key replaces an experiment's."""

    def __init__(self, composer: Composer) -> None:
        self._composer = composer
        with composer.explained():
            first = composer.first
            if "BasicSweeper" not in first.hydra.sweeper._target_:
                raise InputError(
                    "hydra/sweeper must stay `basic`: a sweep's jobs are listed before it starts."
                )
            keys: Any = OmegaConf.to_container(OmegaConf.masked_copy(first, ["sweep"]), resolve=True)
            self.options = build(Options, section(keys, "sweep"), "sweep.")
            self._typed = composer.axes(composer.overrides)
            params = first.hydra.sweeper.params or {}
            written = [from_command_line(f"{key}={value}", sweep=True) for key, value in params.items()]
            in_file = composer.axes(written)
            self._axes = in_file | self._typed | self._suite(first.suite, in_file)
        for key in filter(_OF_THE_SWEEP.fullmatch, in_file):
            raise InputError(
                f"{key} has no effect under hydra.sweeper.params. Put it at the top of the file."
            )
        for key, values in self._axes.items():
            if values[1:] and (_OF_THE_SWEEP.fullmatch(key) or key == "experiment"):
                raise InputError(f"{key} has several values, and a sweep takes one.")
            if values[1:] and not affects_result(key) and key not in _READ:
                raise InputError(f"{key} changes no result, so its values would all be one run. Give it one.")
        if math.prod(map(len, self._axes.values())) * (len(self.options.variants) or 1) > MAX_JOBS:
            raise InputError(f"The sweep is over the limit of {MAX_JOBS:,} jobs. Split it.")

    def points(self) -> list[Point]:
        """Seed by seed and task by task, so that a sweep that is cut short has treated its settings alike."""
        with self._composer.explained():
            by_setting = [list(self._points(setting)) for setting in self._settings()]
        return list(chain.from_iterable(zip(*by_setting, strict=True)))

    def root(self) -> Path:
        """`out`; or a folder that stays the same when seeds, tasks or values of a swept key are added."""
        first = self._composer.first
        keys = {
            key: "swept" if values[1:] else values
            for key, values in self._typed.items()
            if affects_result(key) and key != "seed" and not _OF_THE_SWEEP.fullmatch(key)
        }
        name = Path(first.hydra.runtime.choices.get("experiment") or "sweep").name
        default = Path(first.hydra.sweep.dir, f"{name}-{digest(keys)[:8]}")
        return resolved(first.out or default)

    def _suite(self, suite: object, in_file: dict[str, list[str]]) -> dict[str, list[str]]:
        if suite and "task" in (self._typed if "suite" in self._typed else in_file):
            raise InputError("task and suite are both given. Leave one out.")
        if not suite or "task" in self._typed:
            return {}
        names = [str(suite)] if Path(str(suite)).is_dir() else map(str.strip, str(suite).split(","))
        tasks = dict.fromkeys(task for name in names for task in find_tasks(name))
        return {"task": [override for task in tasks for override in from_python({"task": task})]}

    def _settings(self) -> Iterator[tuple[str, ...]]:
        axes = {key: values for key, values in self._axes.items() if key not in ("seed", "task")}
        for variant in self.options.variants or [""]:
            try:
                own = self._composer.axes([from_command_line(each) for each in shlex.split(variant)])
            except ValueError as error:
                raise InputError(f"sweep.variants: cannot read '{variant}': {error}.") from None
            if refused := [key for key in own if key in ("seed", "task") or _OF_THE_SWEEP.fullmatch(key)]:
                raise InputError(f"sweep.variants cannot set {refused[0]}, which all variants share.")
            yield from product(*(axes | own).values())

    def _points(self, setting: tuple[str, ...]) -> Iterator[Point]:
        variations = product(*(self._axes[key] for key in ("seed", "task") if key in self._axes))
        return (Point(setting, config) for config in self._composer.configs(setting, variations))
