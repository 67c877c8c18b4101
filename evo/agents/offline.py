"""The offline repair engine as an agent. There is no language model in it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from cachetools import LRUCache

from evo.core.brief import Brief
from evo.core.candidate import Changes
from evo.mutations import Mutation, mutations
from evo.runtime import ExhaustedError, Step

STALL = 40
RETREAT = 3
"""After `STALL` proposals with no better parent, one in `RETREAT` is made of the unpatched code instead."""


@dataclass
class _Memory:
    """What the tiers of one run share."""

    tried: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    """The candidates and the symptoms that each mutation has been tried against, all as hashes."""
    made: dict[str, int] = field(default_factory=dict)
    """The mutation behind each candidate."""
    unpatched: Brief | None = None
    best: tuple[float, float] = (-1.0, 0.0)
    stalled: int = 0

    def retreat(self, brief: Brief) -> Brief | None:
        """The brief to go back to, if it is time: a wrong edit that mends a test can bar the right one."""
        merit = brief.parent.evaluation.merit
        self.stalled = 0 if merit > self.best else self.stalled + 1
        self.best = max(self.best, merit)
        if not brief.parent.candidate.changes:
            self.unpatched = self.unpatched or brief
            return None
        return self.unpatched if self.stalled >= STALL and self.stalled % RETREAT == 0 else None


@dataclass
class OfflineAgent:
    """Proposes the likeliest mutation that has not yet been tried against the failure in focus.

    It makes one cheap edit; with `wide` it also draws on guards and on fragments of the repository.
    """

    wide: bool = False
    name: str = "offline engine (not an LLM)"
    _queues: LRUCache[object, Iterator[Mutation]] = field(default_factory=lambda: LRUCache(64), init=False)

    async def edit(self, step: Step, brief: Brief) -> Changes:
        parent = brief.parent.candidate
        async with step.turn:
            memory: _Memory = step.run.shared.setdefault(OfflineAgent, _Memory())
            if (unpatched := memory.retreat(brief)) and (changes := self._next(unpatched, memory, anew=True)):
                return {path: parent.base.get(path) for path in parent.changes} | changes
            if changes := self._next(brief, memory, anew=False):
                return changes
        raise ExhaustedError("The offline engine has no untried edit for this failure.")

    def _next(self, brief: Brief, memory: _Memory, *, anew: bool) -> dict[str, str]:
        """A mutation gets another chance when the failure changes.

        With `anew`, or if it has mended the failure elsewhere, it gets one whenever the candidate changes.
        """
        files, failures = brief.parent.candidate, brief.failures
        symptoms = [hash((test, failure.message)) for test, failure in failures.items()]
        against = [hash(files), *symptoms] if anew else [*symptoms, hash(files)]
        proven = memory.made.get(brief.mended_by or "")
        # Failures that point at one line mostly have one cause, so they share a queue until it runs dry.
        for cause in (tuple(suspect.line for suspect in brief.suspects[:1]), brief.focus):
            if (key := (files.id, anew, cause)) not in self._queues:
                self._queues[key] = mutations(files, brief.suspects, list(failures.values()), wide=self.wide)
            for mutation in self._queues[key]:
                text = files[mutation.path]
                tried = memory.tried[identity := mutation.identity(text)]
                if (hash(files) if identity == proven else against[0]) not in tried:
                    tried.update(against)
                    changes = {mutation.path: mutation.applied(text)}
                    memory.made[files.changed(changes).id] = identity
                    return changes
        return {}
