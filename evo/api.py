"""Running evo from Python."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from evo.analysis.result import Result
from evo.core.errors import EvoError, InputError
from evo.experiment import origins
from evo.experiment.asking import config_to_ask
from evo.experiment.composer import Composer
from evo.experiment.conduct import conduct
from evo.experiment.overrides import from_command_line, from_python
from evo.experiment.resume import config_to_resume
from evo.experiment.settings import Config

if TYPE_CHECKING:
    from evo.analysis.debates import Proceedings
    from evo.analysis.study import Study
    from evo.experiment.grader import Regrade


def run(*overrides: str, config_dir: str | None = None, **keys: object) -> Result:
    """Do one run, as `evo run` does, and return its result.

    Give keys as ``"budget.usd=1"``, as ``seed=1``, or nested as ``budget={"usd": 1}``. Raises `InputError`
    for a key or a task that has to be corrected, and `EvoError` for a run that stopped on an error.
    """
    typed = [*map(from_command_line, overrides), *from_python(keys)]
    with origins.named(typed):
        if (config := Composer(typed, config_dir).single()) is None:
            raise InputError("Those keys make a sweep. Start it with evo.sweep.")
        return _finish(config)


def sweep(*overrides: str, config_dir: str | None = None, **keys: object) -> "Study":
    """Do a run for each combination of values, as `evo run -m` does, and return them all.

    A list or a range holds values: ``evo.sweep(suite="core", strategy=["evolve", "rex"], seed=range(5))``.
    A job that fails is a row of the study. Calling it again does only what is left.
    """
    from evo.sweeps import Sweep, View

    typed = [*(from_command_line(each, sweep=True) for each in overrides), *from_python(keys, sweep=True)]
    with origins.named(typed):
        planned = Sweep(Composer(typed, config_dir))
    if planned.options.dry_run:
        raise InputError("A dry run is for the command: evo run --dry-run KEY=VALUE.")
    return planned.run(View()).study


def ask(question: str, *overrides: str, config_dir: str | None = None, **keys: object) -> "Proceedings":
    """Have a council debate `question`, as `evo ask` does. Look at its `verdict`, and at `degraded`."""
    from evo.analysis import debates

    config = config_to_ask(question, [*map(from_command_line, overrides), *from_python(keys)], config_dir)
    result = _finish(config, plots=False)
    if (found := debates.Proceedings.of(result.folder)) is None:
        raise EvoError(f"The budget ended before the debate began. The run is saved in {result.folder}.")
    return found


def resume(folder: str | os.PathLike[str], *overrides: str, **keys: object) -> Result:
    """Continue the run in `folder`, as `evo resume` does: ``evo.resume(path, budget={"usd": 5})``."""
    return _finish(config_to_resume(Path(folder), [*overrides, *from_python(keys)]))


def grade(
    path: str | os.PathLike[str], *, task: str | None = None, sandbox: Literal["auto", "none"] = "auto"
) -> "list[Regrade]":
    """Grade the patches of the runs at `path` against their tasks' present tests, as `evo grade` does.

    `task` is where the task is now. A run that cannot be graded has its `problem` set, and stops no other.
    """
    from evo.experiment.regrade import regrade

    return regrade(Path(path), task=task, sandbox=sandbox)


def apply(
    run: Result | str | os.PathLike[str] | None = None, *, name: str | None = None, tests: bool = False
) -> str:
    """Put a run's patch on a branch, as `evo apply` does, and return the branch's name.

    `run` is a result or its folder; by default the latest run of the repository that you are in.
    """
    from evo.branches import applying, runs

    folder = run.folder if isinstance(run, Result) else None if run is None else Path(run)
    return applying.apply(runs.StoredRun.find(folder), name=name, tests=tests).name


def _finish(config: Config, *, plots: bool = True) -> Result:
    result, _ = conduct(config, plots=plots)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt(f"The run is saved in {result.folder}.")
    if result.error:
        raise EvoError(f"{result.error}\nThe run is saved in {result.folder}, and can be resumed.")
    return result
