"""The offline repair engine as an agent. There is no language model in it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from cachetools import LRUCache

from evo import edits
from evo.core.brief import Brief
from evo.core.candidate import Changes
from evo.mutations import Mutation, mutations
from evo.runtime import ExhaustedError, Step

_Tried = defaultdict[int, set[int]]
"""The symptoms that each mutation has been tried against, both as hashes."""


@dataclass
class OfflineAgent:
    """Proposes the likeliest mutation that has not yet been tried against the failure in focus.

    It makes one cheap edit; with `wide` it also draws on guards and on fragments of the repository.
    """

    wide: bool = False
    name: str = "offline engine (not an LLM)"
    _queues: LRUCache[tuple[str, str | None], Iterator[Mutation]] = field(
        default_factory=lambda: LRUCache(64), init=False
    )

    async def edit(self, step: Step, brief: Brief) -> Changes:
        files = brief.parent.candidate
        async with step.turn:
            mutation = self._next(brief, step.run.shared.setdefault(OfflineAgent, defaultdict(set)))
        blocks = edits.format_edit(
            mutation.path, files[mutation.path], mutation.start, mutation.end, mutation.lines
        )
        return edits.apply_reply(blocks, files)

    def _next(self, brief: Brief, tried: _Tried) -> Mutation:
        """A mutation gets another chance when the failure changes, as when an earlier fault is mended."""
        files, failures = brief.parent.candidate, brief.failures
        symptoms = [hash((test, failure.message)) for test, failure in failures.items()] or [hash(files)]
        key = (files.id, brief.focus)
        if key not in self._queues:
            self._queues[key] = mutations(files, brief.suspects, list(failures.values()), wide=self.wide)
        for mutation in self._queues[key]:
            against = tried[_identity(mutation, files[mutation.path])]
            if symptoms[0] not in against:
                against.update(symptoms)
                return mutation
        raise ExhaustedError("The offline engine has no untried edit for this failure.")


def _identity(mutation: Mutation, text: str) -> int:
    """A mutation is known by the text around it, and not by its line number, which other edits shift."""
    lines = edits.split_lines(text)
    top = max(0, mutation.start - 2)
    context = "".join(lines[top : mutation.end + 1])
    occurrence = "".join(lines[: mutation.end + 1]).count(context)
    return hash((mutation.path, context, occurrence, mutation.lines))
