"""Where each evo branch stands, and what to type next."""

from dataclasses import dataclass
from typing import Literal

from evo.branches import drafts
from evo.branches.branch import Branch


@dataclass(frozen=True)
class Status:
    """A row of `evo status`."""

    branch: str
    base: str | None
    state: Literal["planned", "unsolved", "ready"]
    subject: str
    plan: str | None
    """The file in which to edit its plan."""
    run: str | None
    """The folder of its last run, unless that is gone."""
    next: str


def status(branch: Branch) -> Status:
    """A plan that was edited after the work is to be carried out again."""
    patch, planned = branch.last("patch"), branch.last("plan")
    last = patch or branch.commits[-1]
    state: Literal["planned", "unsolved", "ready"]
    if not patch or branch.is_replanned or drafts.edited(branch) is not None:
        state, command = "planned", branch.command("work")
    elif patch.trailers.get("Solved") == "no":
        state, command = "unsolved", branch.command("work" if planned else "abort")
    else:
        state, command = "ready", branch.command("merge") + ("" if branch.base else " --into BRANCH")
    run = branch.run_of(last)
    return Status(
        branch=branch.name,
        base=branch.base,
        state=state,
        subject=branch.summary(last).partition("\n")[0],
        plan=str(drafts.draft(branch)) if planned else None,
        run=str(run.folder) if run else None,
        next=command,
    )
