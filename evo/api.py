"""Running evo from Python."""

import os
from pathlib import Path

from evo.analysis.result import Result
from evo.core.errors import EvoError, InputError
from evo.experiment.composer import Composer
from evo.experiment.conduct import conduct
from evo.experiment.overrides import from_command_line, from_python
from evo.experiment.resume import config_to_resume
from evo.experiment.settings import Config


def run(*overrides: str, config_dir: str | None = None, **keys: object) -> Result:
    """Do one run, as `evo run` does, and return its result.

    Give keys as ``"budget.usd=1"``, as ``seed=1``, or nested as ``budget={"usd": 1}``. Raises `InputError`
    for a key or a task that has to be corrected, and `EvoError` for a run that stopped on an error.
    """
    config = Composer([*map(from_command_line, overrides), *from_python(keys)], config_dir).single()
    if config is None:
        raise InputError("That experiment is a sweep. Start it with the command `evo run`.")
    return _finish(config)


def resume(folder: str | os.PathLike[str], *overrides: str, **keys: object) -> Result:
    """Continue the run in `folder`, as `evo resume` does: ``evo.resume(path, budget={"usd": 5})``."""
    return _finish(config_to_resume(Path(folder), [*overrides, *from_python(keys)]))


def _finish(config: Config) -> Result:
    result, _ = conduct(config)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt(f"The run is saved in {result.folder}.")
    if result.error:
        raise EvoError(f"{result.error}\nThe run is saved in {result.folder}, and can be resumed.")
    return result
