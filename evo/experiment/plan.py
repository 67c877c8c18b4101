"""A plan: everything about a run that can be known, and refused, before it begins."""

import logging
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from evo.core.candidate import Candidate, digest
from evo.core.errors import InputError
from evo.core.paths import resolved
from evo.core.task import Task
from evo.experiment.ensemble import Ensemble, assemble
from evo.experiment.own_code import own_code
from evo.experiment.settings import Config, Settings, flatten
from evo.knowledge import Documents, locate, read_documents
from evo.repo import Editable, Snapshot, bundled_tasks, import_patch, load_task

log = logging.getLogger(__name__)

RUNS = "runs"

_ONLY_NAMES = re.compile(r"budget\..*|strategy\.approval|(models|agents)\.([\w-]+\.)*api_base")
"""Keys that tell the runs of a sweep apart, and may still change when a run is resumed."""
_NO_EFFECT = re.compile(
    r"task|task_version|start|out|workers|tracking|ci|sandbox|prompts\.dir|(retry|executor)\..*"
    r"|knowledge|retrieval\.store"
    r"|review\.min_confidence|(models|agents)\.[\w-]+\.(model\.)?(timeout|concurrency|\w+_per_minute|key_\w+|threads)"
)
"""Keys that do not affect the result; of `task`, `start`, `knowledge` and `prompts.dir`, the content does."""
_LABELS = ("name", "repo", "folder", "copy_of", "tags")
"""The fields of a task that do not affect the result."""


@dataclass(frozen=True)
class Plan:
    """A checked config, with its task read and its agents ready."""

    config: Config
    settings: Settings
    ensemble: Ensemble
    task: Task
    snapshot: Snapshot
    editable: Editable
    start: Candidate
    documents: Documents | None = None

    def varied(self, config: Config, settings: Settings, ensemble: Ensemble) -> "Plan":
        """The plan of another config with the same task, goal, test, start and documents: none is read."""
        config = _absolute(config, settings, self.task)
        return replace(self, config=config, settings=settings, ensemble=ensemble)

    @cached_property
    def identity(self) -> Config:
        """All that affects the result, bar the budget. A run is resumed only under the same identity."""
        return (
            identifying(self.config)
            | task_hashes(self.task, self.snapshot)
            | {
                "task.start": self.start.id,
                "prompts.templates": digest(self.settings.prompts.sources),
            }
            | ({"knowledge": self.documents.digest[:12]} if self.documents else {})
        )

    @property
    def name(self) -> str:
        """A folder name that is the same for the same run, and differs for any other."""
        others = {key: value for key, value in flatten(self.config).items() if _ONLY_NAMES.fullmatch(key)}
        task = re.sub(r"[^\w.-]+", "-", self.task.name).strip("-.")[:60] or "task"
        unique = digest([self.identity, others])[:8]
        return f"{task}-{self.settings.strategy_name}-s{self.settings.seed}-{unique}"


def task_hashes(task: Task, snapshot: Snapshot) -> dict[str, str]:
    """The part of an identity that tells what the task is, wherever it lies."""
    # Only what is set counts, so that a new key of task.yaml changes no stored run's hash.
    fields = {**vars(task), "blind": task.blind}
    described = {
        name: value for name, value in fields.items() if value not in (None, False) and name not in _LABELS
    }
    return {"task.repo": snapshot.digest, "task.description": digest(described)}


def task_version(identity: Config) -> str:
    """One hash of the `task_hashes` in `identity`."""
    return digest([identity.get("task.repo"), identity.get("task.description")])


def affects_result(key: str) -> bool:
    """Whether the value of `key` can change what a run finds."""
    return not _NO_EFFECT.fullmatch(key)


def identifying(config: Config) -> Config:
    """The keys that a resumed run must keep."""
    return {
        key: list(map(_pooled, value)) if key.endswith(".pool") and isinstance(value, list) else value
        for key, value in flatten(config).items()
        if affects_result(key) and not _ONLY_NAMES.fullmatch(key)
    }


def _pooled(member: object) -> object:
    """Without its rate limits and the like, which a sweep shares out among the jobs that are left."""
    if not isinstance(member, dict):
        return member
    return {key: value for key, value in member.items() if affects_result(f"models.fast.{key}")}


def make_plan(config: Config, scratch: Path) -> Plan:
    """Check `config`, the cheapest things first, and read the task's repository into `scratch`."""
    settings = Settings.of(config)
    task = load_task(settings.task, goal=settings.goal, test=settings.test)
    start = _patch_file(settings.start)
    ensemble = assemble(settings)

    outputs = [resolved(each) for each in (RUNS, settings.out or RUNS)]
    snapshot = Snapshot(task.repo, scratch / "snapshot", leave_out=outputs)
    if settings.task_version not in (None, task_version(task_hashes(task, snapshot))):
        newest = max(snapshot, key=lambda path: (task.repo / path).lstat().st_mtime)
        raise InputError(
            f"The task has changed since the sweep began. Its newest file is {newest}; "
            "if that is a log or a notebook, have git ignore it."
        )
    editable = Editable(task, snapshot)
    candidate = import_patch(snapshot, start) if start else Candidate(snapshot)
    for path in candidate.changes:
        if not editable.allows(path):
            raise InputError(
                f"start: the patch changes {path}, which no patch may. See `editable` in docs/tasks.md."
            )
    if not editable.paths:
        log.warning("No file of %s may be edited, so a patch can only add files.", task.repo)
    documents = None if settings.knowledge is None else read_documents(settings.knowledge, task, outputs)
    config = _absolute(config, settings, task)
    return Plan(config, settings, ensemble, task, snapshot, editable, candidate, documents)


def _absolute(config: Config, settings: Settings, task: Task) -> Config:
    """With absolute paths, the stored config means the same from any working folder."""
    prompts = config["prompts"] | {"dir": settings.prompts.dir and str(resolved(settings.prompts.dir))}
    named = settings.task if settings.task in bundled_tasks() else str(task.folder or task.repo)
    start = _patch_file(settings.start)
    # Like a sweep's other processes, a resume takes the hashes that are there, and so outlives a bug fix.
    code = {"code": hashes} if (hashes := settings.code or own_code(config)) else {}
    if settings.knowledge is not None:
        config = config | {"knowledge": str(locate(settings.knowledge))}
    if model := settings.knowledge and settings.retrieval.model_folder:
        config = config | {"retrieval": config["retrieval"] | {"model": str(model)}}
    return config | code | {"task": named, "start": start and str(start), "prompts": prompts}


def _patch_file(start: str | None) -> Path | None:
    if start is None:
        return None
    path = resolved(start)
    path = path / "best.patch" if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"start: there is no file {path}. Name a patch, or the folder of a finished run.")
    return path
