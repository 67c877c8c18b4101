"""Rebasing: one agent's work, made again on top of what others have done since."""

from evo import edits
from evo.core.candidate import Candidate
from evo.core.evaluation import Scored
from evo.runtime import Draft, Run


def rebased(work: Candidate, base: Candidate, head: Candidate) -> Candidate | None:
    """`head` with what `work` changed since `base`; `None` if they changed a line differently."""
    merged = edits.merge(head.since(base), work.since(base))
    return None if merged is None else base.changed(merged.changes)


async def merge(run: Run, merged: Candidate, head: Scored, work: Scored) -> Scored | None:
    """`merged`, which `rebased` gave, after a run of all the tests; `None` if the budget has no room."""
    if merged == work.candidate:
        return work
    draft = Draft("merge", (head, work), merged.since(head.candidate).changes)
    return next((each.scored for each in await run.attempt([lambda _: draft])), None)
