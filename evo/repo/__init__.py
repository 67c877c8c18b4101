"""Repositories on disk: task folders, snapshots, workspaces and patches."""

from evo.repo.editable import Editable
from evo.repo.patches import apply_command, export_patch, import_patch
from evo.repo.scratch import scratch_folder
from evo.repo.snapshot import Snapshot
from evo.repo.suites import find_tasks
from evo.repo.tasks import bundled_tasks, load_task
from evo.repo.workspace import Workspace

__all__ = [
    "Editable",
    "Snapshot",
    "Workspace",
    "apply_command",
    "bundled_tasks",
    "export_patch",
    "find_tasks",
    "import_patch",
    "load_task",
    "scratch_folder",
]
