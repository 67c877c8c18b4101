"""The run folder: claiming it, and what is written into it beside the journal."""

import platform
import uuid
from importlib import metadata
from pathlib import Path

import yaml

from evo import journal
from evo.analysis.result import Summary
from evo.core.errors import InputError, MachineryError
from evo.experiment.plan import RUNS, Plan
from evo.experiment.settings import Config
from evo.journal import Journal
from evo.journal.records import Header

CONFIG = "config.yaml"
_OURS = {journal.FILE_NAME, CONFIG, ".gitignore"}
_VERSIONS = ("evo-search", "litellm", "pytest", "ruff")


class RunFolder:
    """A run's folder, with its journal open. An existing run is continued, and never overwritten."""

    def __init__(self, plan: Plan, *, sweep: bool) -> None:
        out = plan.settings.out
        self.path = (Path(out) if out and not sweep else Path(out or RUNS, plan.name)).expanduser().resolve()
        self._made = not self.path.exists()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not (self.path / journal.FILE_NAME).exists() and any(self.path.iterdir()):
                raise InputError(f"out: {self.path} holds other files. Name a new or an empty folder.")
            self.journal = Journal(self.path)
        except OSError as error:
            raise InputError(f"out: cannot write to {self.path}: {error.strerror}.") from None
        try:
            self.summary = Summary(self.path)
            self.journal.follow(self.summary)
            self._is_new = self.summary.header is None
            self.header = (
                self._resume(self.summary.header, plan) if self.summary.header else self._begin(plan)
            )
            self.write(CONFIG, yaml.safe_dump(plan.config, sort_keys=False, allow_unicode=True).encode())
        except BaseException:
            self.journal.close()
            raise

    def write(self, name: str, content: bytes) -> None:
        """Replace a file in one step, so that no kill leaves half of it."""
        unfinished = self.path / f".{name}.part"
        try:
            unfinished.write_bytes(content)
            unfinished.replace(self.path / name)
        except OSError as error:
            raise MachineryError(f"Cannot write {self.path / name}: {error.strerror}.") from error

    def discard_if_unused(self) -> None:
        """Leave nothing behind of a new run that was refused before its search began."""
        if self._is_new:
            for name in _OURS:
                (self.path / name).unlink(missing_ok=True)
            if self._made:
                self.path.rmdir()

    def _begin(self, plan: Plan) -> Header:
        versions = {
            "python": platform.python_version(),
            **{name: metadata.version(name) for name in _VERSIONS},
        }
        names = plan.task.name, plan.strategy, plan.ensemble.label, plan.settings.seed
        header = Header(journal.FORMAT, uuid.uuid4().hex, *names, plan.identity, versions)
        self.journal.append("run", header.id, header)
        # A run inside the task's own repository must not become part of its next snapshot, or of a commit.
        self.write(".gitignore", b"*\n")
        return header

    def _resume(self, header: Header, plan: Plan) -> Header:
        then, now = header.identity, plan.identity
        if changed := sorted(key for key in then.keys() | now.keys() if then.get(key) != now.get(key)):
            raise InputError(
                f"{self.path} holds a run that differs in: {', '.join(changed)}. "
                "Undo that to continue it, or name another folder with out=."
            )
        stored = read_config(self.path)["budget"] if (self.path / CONFIG).exists() else {}
        spent = self.summary.spent
        used = {
            "candidates": spent.candidates,
            "usd": spent.usd,
            "tokens": spent.tokens,
            "minutes": spent.seconds / 60,
        }
        for key, limit in vars(plan.settings.budget).items():
            if limit is not None and limit != stored.get(key) and limit < (used[key] or 0):
                raise InputError(
                    f"budget.{key}={limit} is less than the {used[key]:g} that {self.path} has used."
                )
        return header


def read_config(folder: Path) -> Config:
    """The config with which the run in `folder` was last started."""
    if not (folder / journal.FILE_NAME).is_file():
        raise InputError(f"There is no run in {folder}. Name the folder that holds its {journal.FILE_NAME}.")
    try:
        return dict(yaml.safe_load((folder / CONFIG).read_bytes()))
    except (OSError, yaml.YAMLError, TypeError, ValueError):
        raise InputError(
            f"{folder / CONFIG} is missing or damaged. Type the run's first command again."
        ) from None
