"""`evo doctor`: the checks that a run makes before it spends anything, each on its own."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from evo import sandbox
from evo.analysis.result import count
from evo.core.errors import EvoError, InputError
from evo.core.task import DEFAULT_GOAL
from evo.evaluation import measure_baseline
from evo.evaluation.standalone import workshop
from evo.evaluation.toolchain import require_consent
from evo.experiment import env_file, evo_yaml, origins, places
from evo.experiment.composer import Composer, run_config
from evo.experiment.members import nodes
from evo.experiment.plan import RUNS, make_plan
from evo.experiment.settings import Config, Settings
from evo.project.checks import Check, Note, attempt
from evo.project.survey import installed_agents
from evo.project.writers import check_writers
from evo.repo import load_task, scratch_folder
from evo.repo.git import git
from evo.tracking import store

_EXTRAS = {
    "grpc": "grpc_tools",
    "knowledge": "onnxruntime",
    "local": "llama_cpp",
    "ray": "ray",
    "slurm": "submitit",
}


def examine(overrides: Sequence[str], config_dir: str | None = None) -> Iterator[Check]:
    """The checks for a run with `overrides`, as each is made. Of several values, the first is checked."""
    for check in _checks(overrides, config_dir):
        yield (
            check if check.status == "ok" else replace(check, detail=origins.located(check.detail, overrides))
        )


def _checks(overrides: Sequence[str], config_dir: str | None) -> Iterator[Check]:
    yield attempt("git", lambda: git(Path.cwd(), "--version").decode().strip())
    for file in reversed(places.find(env_file.NAME)):
        yield attempt(".env", partial(_variables, file), on_error="note")
    try:
        files = evo_yaml.read_all()
        yield Check(
            "evo.yaml", "ok", ", ".join(str(each.path) for each in files) or "none; `evo init` writes one"
        )
        composer = Composer(overrides, config_dir, files=files)
        with composer.explained():
            config = run_config(composer.first)
            defined: Any = OmegaConf.to_container(composer.first, resolve=False)
        settings = Settings.of(config)
        writers = list(check_writers(settings, defined["agents"] or {}))
    except EvoError as error:
        yield Check("keys", "failed", str(error))
        return
    limits = [f"budget.{key}={value}" for key, value in vars(settings.budget).items() if value is not None]
    yield Check("keys", "ok", " ".join([f"strategy={settings.strategy_name}", *limits]))
    yield from writers
    yield from _task(config, settings, has_writers=all(each.status != "failed" for each in writers))
    yield attempt("tracking", partial(_tracking, settings), on_error="note")
    yield Check("agents", "ok", f"installed: {', '.join(installed_agents()) or 'none of the built-in ones'}")
    states = (f"{name} is {'' if find_spec(module) else 'not '}installed" for name, module in _EXTRAS.items())
    yield Check("extras", "ok", ", ".join(states))


def _variables(file: Path) -> str:
    return f"{file} sets {', '.join(env_file.load(file)) or 'nothing that evo takes and lacks'}"


def _task(config: Config, settings: Settings, *, has_writers: bool) -> Iterator[Check]:
    offline = all(node.get("_target_") == "evo.agents.OfflineAgent" for *_, node in nodes(settings))
    try:
        if settings.sandbox == "none":
            kind: sandbox.Kind = "none"
        else:
            kind = asyncio.run(sandbox.choose() if offline else sandbox.insist("sandbox=none"))
    except EvoError as error:
        yield Check("sandbox", "failed", f"{error} So the tests were not tried.")
        return
    if kind == "none":
        yield Check("sandbox", "note", "none: candidates run with your own rights. See docs/sandbox.md.")
    else:
        yield Check("sandbox", "ok", kind)
    # A plan refuses a missing key too, which has had its line.
    planned = attempt("task", partial(_plan, config)) if has_writers else None
    yield from filter(None, [planned])
    if not planned or planned.status != "failed":
        yield attempt("tests", lambda: asyncio.run(_tests(settings, kind, offline=offline)))


def _plan(config: Config) -> str:
    with scratch_folder() as scratch:
        plan = make_plan(config, scratch)
    editable = len(plan.editable.paths)
    return f"{plan.task.repo}: {count(len(plan.snapshot), 'file')}, of which a patch may change {editable}"


async def _tests(settings: Settings, kind: sandbox.Kind, *, offline: bool) -> str:
    task = load_task(settings.task, goal=settings.goal, test=settings.test)
    require_consent(task, settings.sandbox)
    async with workshop(task, sandbox=kind, leave_out=[Path(RUNS).resolve()]) as shop:
        criteria = await measure_baseline(task, shop.snapshot, shop.toolchain, shop.executor, wish=True)
    failing = len(criteria.targets) + len(criteria.awaited)
    found = f"`{shop.toolchain.test}` ran: {len(criteria.kept)} pass, {failing} fail"
    if criteria.blind and task.goal == DEFAULT_GOAL:
        return Note(f'{found}. So a run needs goal="..." and a language model, or a test that fails.')
    if criteria.blind and offline:
        raise InputError(f"{found}, and the offline engine cannot read the goal. Name a model with models=.")
    return found


def _tracking(settings: Settings) -> str:
    if settings.tracking == "none":
        return "off"
    if not os.environ.get("MLFLOW_TRACKING_URI") and not Path(store.FILE_NAME).exists():
        if not os.access(".", os.W_OK):
            raise InputError("The working folder cannot take mlflow.db. Set MLFLOW_TRACKING_URI.")
        return "the first run makes mlflow.db in the working folder"
    try:
        store.connect(store.tracking_uri())
    except Exception as error:  # Each kind of store raises its own.
        raise InputError(
            f"MLflow's store fails: {store.cause(error)} Set MLFLOW_TRACKING_URI, or tracking=none."
        ) from None
    return "MLflow's store answers"
