"""Drafts: all that a task folder holds beside its repository, and how that is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from evo.core.candidate import Candidate, Changes, Files, encode
from evo.core.errors import InputError
from evo.core.task import Task
from evo.edits.lines import legible
from evo.repo import Snapshot, export_patch, load_task, scratch_folder
from evo.sandbox import discard


@dataclass(frozen=True)
class Draft:
    """A task that has yet to pass its check."""

    goal: str
    fix: Changes
    tags: tuple[str, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The other keys of task.yaml."""
    origin: Mapping[str, object] = field(default_factory=dict)
    visible: Changes = field(default_factory=dict)
    """Files that are laid over the repository first."""
    hidden: Files = field(default_factory=dict)

    def save(self, folder: Path) -> Task:
        """Make a task of `folder`, which holds the repository, in place of any earlier draft."""
        write(folder / "repo", self.visible)
        discard(folder / "hidden")
        write(folder / "hidden", self.hidden)
        settings = {key: value for key, value in {"tags": self.tags, **self.settings}.items() if value}
        files = {"TASK.md": legible(self.goal).strip() + "\n", "task.yaml": _yaml(settings)}
        write(folder, {**files, "origin.yaml": _yaml(self.origin)})
        with scratch_folder() as scratch:
            snapshot = Snapshot(folder / "repo", scratch / "snapshot")
            patch = export_patch(snapshot, Candidate(snapshot).changed(self.fix))
        (folder / "solution.patch").write_bytes(patch)
        return load_task(str(folder))


def write(root: Path, changes: Changes) -> None:
    """Make the changes beneath `root`, and nowhere else."""
    root = root.resolve()
    for path, text in changes.items():
        file = root / path
        try:
            if file.resolve() != file:
                raise InputError(f"Cannot write {path}: a symbolic link is in its way.")
            if text is None:
                file.unlink(missing_ok=True)
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(encode(text))
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _yaml(keys: Mapping[str, object]) -> str | None:
    return yaml.safe_dump(dict(keys), sort_keys=False, width=1000) if keys else None
