"""Retrieval as a step of a run."""

import asyncio
import threading
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice, zip_longest

from evo.core.candidate import encode, printable
from evo.core.report import Failure
from evo.core.task import DEFAULT_GOAL
from evo.journal.knowledge import Passage, Retrieved
from evo.knowledge.documents import Documents
from evo.knowledge.retrieval import Retrieval
from evo.knowledge.splitting import split
from evo.prompts.passages import HEADING, quoted, with_passages
from evo.prompts.prompts import CHARACTERS_PER_TOKEN
from evo.runtime import Run

_MOST_OF_A_KIND = 4
_TOKENS_OF_A_PASSAGE = 100
"""A low guess, so that there are enough to fill the budget."""


async def consult(
    run: Run, documents: Documents, retrieval: Retrieval, failures: Mapping[str, Failure] = {}
) -> None:
    """Add the passages that bear on the goal and on `failures` to `run.goal`. A resume reads them back."""
    asked, stop = queries(run.goal, failures), threading.Event()

    async def search() -> Retrieved:
        return await asyncio.to_thread(retrieve, documents, retrieval, asked, stop)

    try:
        request = documents.digest, retrieval.model, retrieval.tokens, asked
        found = await run.steps.do(Retrieved, "knowledge", request, search, timed=True)
    finally:
        stop.set()
    run.goal = with_passages(run.goal, [(each.source, each.text) for each in found.passages])


def queries(goal: str, failures: Mapping[str, Failure]) -> list[str]:
    """The first parts of the goal, and the first failures. Of one long text a model reads the start."""
    parts = () if failures and goal == DEFAULT_GOAL else split("goal", encode(goal))
    failing = (printable(f"{test}\n{failure.message}") for test, failure in sorted(failures.items()))
    return [*(each.meaning for each in islice(parts, _MOST_OF_A_KIND)), *islice(failing, _MOST_OF_A_KIND)]


def retrieve(
    documents: Documents, retrieval: Retrieval, asked: Sequence[str], stop: threading.Event
) -> Retrieved:
    """Bring the index up to date, and take passages for the queries `asked`."""
    from evo.knowledge.embedding import Embedder
    from evo.knowledge.index import Index

    index = Index(documents, retrieval, Embedder(retrieval), stop)
    return choose(index.search(asked, retrieval.tokens // _TOKENS_OF_A_PASSAGE), retrieval.tokens)


def choose(rankings: Iterable[Sequence[Passage]], tokens: int) -> Retrieved:
    """Each query's best, then each one's second, and so on: those that fit in `tokens`."""
    room = tokens * CHARACTERS_PER_TOKEN - len(HEADING)
    chosen: list[Passage] = []
    for passage in dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*rankings)))):
        if (cost := len(quoted(len(chosen) + 1, passage.source, passage.text))) <= room:
            chosen.append(passage)
            room -= cost
    return Retrieved(tuple(chosen))
