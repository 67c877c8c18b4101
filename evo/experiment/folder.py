"""The run folder: claiming it, and what is written into it beside the journal."""

import logging
import math
import os
import platform
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import yaml

from evo import journal
from evo.analysis.result import Summary
from evo.core.errors import InputError
from evo.core.paths import resolved
from evo.experiment.files import write_whole
from evo.experiment.inbox import Inbox
from evo.experiment.plan import RUNS, Plan
from evo.experiment.settings import Config
from evo.journal import Journal
from evo.journal.records import Header
from evo.repo.git import is_foreign

log = logging.getLogger(__name__)

SEARCH = 4
"""Raise it with any change after which the same seed and replies give other prompts or proposals."""
CONFIG = "config.yaml"
_OURS = (CONFIG, ".gitignore", journal.FILE_NAME)
_VERSIONS = ("evo-search", "litellm", "pytest", "ruff")


class RunFolder:
    """A run's folder, with its journal open. An existing run is continued, and never overwritten."""

    def __init__(self, plan: Plan) -> None:
        self.path = resolved(plan.settings.out or Path(RUNS, plan.name))
        self._config = yaml.safe_dump(plan.config, sort_keys=False, allow_unicode=True).encode()
        self._unused = False
        self._kinds: set[str] = set()
        self.summary, self.inbox = Summary(self.path), Inbox(self.path)
        try:
            require_own(self.path)
            self._made = not self.path.exists()
            self.path.mkdir(parents=True, exist_ok=True)
            if not (self.path / journal.FILE_NAME).exists() and any(self.path.iterdir()):
                raise InputError(f"out: {self.path} holds other files. Name a new or an empty folder.")
            self.journal = Journal(self.path, self.summary, lambda entry: self._kinds.add(entry.kind))
            self.inbox.forget_stop()  # Only now is it sure that no live run is meant.
            self.journal.listen(self.inbox.tidy)
        except OSError as error:
            raise InputError(f"out: cannot write to {self.path}: {error.strerror}.") from None
        try:
            header = self.summary.header
            self.header = self._resume(header, plan) if header else self._begin(plan)
        except BaseException:
            self.close()
            raise

    def holds(self, kind: type) -> bool:
        """Whether the journal has a record of this `kind`. It is not read again."""
        return kind.__name__ in self._kinds

    def write(self, name: str, content: bytes) -> None:
        """Replace one of its files."""
        write_whole(self.path / name, content)

    def keep(self) -> None:
        """The run was not refused: from now on it stays, and is resumed with the present keys."""
        self._unused = False
        self.write(CONFIG, self._config)

    def close(self) -> None:
        """Let go of the folder. Nothing is left of a new run that was never kept."""
        self.inbox.forget_stop()
        if self._unused:
            for name in _OURS:
                (self.path / name).unlink(missing_ok=True)
        self.journal.close()
        if self._unused and self._made:
            with suppress(OSError):  # Somebody has put a file there.
                self.path.rmdir()

    def _begin(self, plan: Plan) -> Header:
        self._unused = True
        self.write(CONFIG, self._config)
        # A run inside the task's own repository must not become part of its next snapshot, or of a commit.
        self.write(".gitignore", b"*\n")
        names = plan.task.name, plan.settings.strategy_name, plan.ensemble.label, plan.settings.seed
        facts = plan.identity, _versions(), SEARCH, plan.task.tags
        started = datetime.now(UTC).isoformat(timespec="milliseconds")
        header = Header(journal.FORMAT, uuid.uuid4().hex, *names, *facts, started)
        self.journal.append("run", header.id, header)
        return header

    def _resume(self, header: Header, plan: Plan) -> Header:
        if header.search != SEARCH:
            raise InputError(
                f"{self.path} was made by a version of evo that searches otherwise, and can only be read. "
                f"Continue it with that version, or go on from its best patch with start={self.path}."
            )
        if changed := _differences(header.identity, plan.identity):
            raise InputError(
                f"{self.path} holds a run that differs in: {changed}. "
                "Undo that to continue it, or name another folder with out=."
            )
        ledger, charged = self.summary.ledger, self.summary.ledger.charged
        used = {"candidates": ledger.candidates, "usd": charged.usd or 0, "tokens": charged.tokens}
        for key, amount in used.items():
            limit = getattr(plan.settings.budget, key)
            if limit is not None and limit < amount and not math.isclose(limit, amount):
                raise InputError(
                    f"budget.{key}={limit} is less than the {amount:.10g} that {self.path} has used."
                )
        if changed := _differences(header.versions, _versions()):
            log.warning("This run began with another version of %s, so it may not replay exactly.", changed)
        return header


def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in _VERSIONS}}


def _differences(then: Config, now: Config) -> str:
    return ", ".join(sorted(key for key in then.keys() | now.keys() if then.get(key) != now.get(key)))


def require_own(folder: Path) -> None:
    """Raise `InputError` if the run in `folder` may be somebody else's, and so cannot be acted on."""
    if any(
        is_foreign(file) for name in (CONFIG, journal.FILE_NAME) if os.path.lexists(file := folder / name)
    ):
        raise InputError(
            f"The run in {folder} came with the repository or is another user's, and its keys can run "
            "programs. If you trust it, copy it to a folder that git does not track, and name that."
        )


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
