"""A task: a repository, a wish, and how to tell that the wish came true."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from evo.core.paths import expanded

DEFAULT_GOAL = "Make the failing tests pass."
TESTS_HIDDEN = "tests-hidden"
"""The tag of a task that only its hidden tests can judge."""


@dataclass(frozen=True)
class Task:
    """A task folder or a plain repository. What is `None` is detected or derived; see docs/tasks.md."""

    name: str
    repo: Path
    """The user's own tree. It is read once, into a snapshot, and never written."""
    folder: Path | None = None
    """The task folder, which holds what no candidate may see; `None` for a plain repository."""
    goal: str = DEFAULT_GOAL
    test: str | None = None
    lint: str | None = None
    typecheck: str | None = None
    setup: str | None = None
    score: str | None = None
    python: str | None = None
    through: str | None = None
    """A command on the host, such as a container engine, through which `test`, `lint` and `score` run."""
    env: Mapping[str, str] = field(default_factory=dict)
    editable: tuple[str, ...] | None = None
    must_pass: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    timeout: float | None = None
    copy_of: str | None = None
    """The working tree that `repo` was taken from. It holds the answer, so no candidate may read it."""
    tags: tuple[str, ...] = ()
    """Words by which `suite=` picks it, such as its language and difficulty."""
    hidden: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Files that are laid over the chosen candidate for its final grade."""

    @property
    def blind(self) -> bool:
        """Whether no visible test shows the goal, so that any change which breaks none of them passes."""
        return TESTS_HIDDEN in self.tags

    @property
    def trees(self) -> tuple[Path, ...]:
        """The user's own trees of this code: `repo`, and `copy_of`."""
        return (self.repo, self.repo / expanded(self.copy_of)) if self.copy_of else (self.repo,)
