"""The index: a cache of vectors by content, brought up to date and searched under one lock."""

import hashlib
import logging
import os
import sqlite3
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

import filelock
import platformdirs

from evo.core.candidate import digest
from evo.core.errors import EvoError, InputError, MachineryError
from evo.journal.knowledge import Passage
from evo.knowledge.documents import Documents
from evo.knowledge.retrieval import EMBEDDED, Retrieval
from evo.knowledge.splitting import Piece, split
from evo.knowledge.store import Store, Vector
from evo.knowledge.words import by_words, fused

log = logging.getLogger(__name__)

MAX_PASSAGES = 50_000
_BATCH = 32
_DEPTH = 50
"""How far down each ranking is read before they are fused."""
_WORTH_A_NOTICE = 200


class Embed(Protocol):
    """Makes vectors of one `size`. Models that make other vectors have another `id`."""

    id: str
    size: int

    def __call__(self, text: str) -> Vector: ...


class Index:
    """The index of `documents`. Once `stop` is set, a search gives up, and keeps what it has embedded."""

    def __init__(
        self, documents: Documents, retrieval: Retrieval, embed: Embed, stop: threading.Event
    ) -> None:
        self._retrieval, self._embed, self._stop = retrieval, embed, stop
        self._pieces = _pieces(documents)
        self._order = {key: number for number, key in enumerate(self._pieces)}
        owner = os.getuid(), os.environ.get("HOME")
        self.name = f"evo_{digest([owner, str(documents.folder), embed.id])}"

    def search(self, queries: Sequence[str], count: int) -> list[list[Passage]]:
        """For each query the `count` best passages, by meaning and by words together."""
        pieces, depth = list(self._pieces.values()), max(count, _DEPTH)
        worded = by_words((each.meaning for each in pieces), queries, depth)
        rankings = map(fused, self._by_meaning(queries, depth), worded)
        return [[pieces[place].passage for place in ranking[:count]] for ranking in rankings]

    def _by_meaning(self, queries: Sequence[str], count: int) -> list[list[int]]:
        """The places of each query's nearest passages. Of two that tie, the earlier wins."""
        vectors = list(map(self._embed, queries))
        with self._locked() as folder, self._open(folder) as store:
            self._update(store)
            found = [self._nearest(store, vector, count) for vector in vectors]
            # The lock does not reach to another machine, which may hold other files at the same path.
            if not self._pieces.keys() <= store.ids():
                raise MachineryError(f"Another client changed the index {self.name} during the search.")
        return found

    @contextmanager
    def _locked(self) -> Iterator[Path]:
        """Embedded Qdrant refuses a second client. On a server too, one job of a sweep embeds for all."""
        cache = platformdirs.user_cache_path("evo") / "knowledge"
        try:
            cache.mkdir(0o700, parents=True, exist_ok=True)
            with filelock.FileLock(cache / f"{self.name}.lock").acquire(cancel_check=self._stop.is_set):
                yield cache / self.name
        except (OSError, sqlite3.Error) as error:
            raise EvoError(
                f"Cannot keep the index in {cache}: {error}. Make room, or set XDG_CACHE_HOME."
            ) from None

    def _open(self, folder: Path) -> AbstractContextManager[Store]:
        if self._retrieval.on_postgres:
            from evo.knowledge import postgres

            return postgres.served(self._retrieval.store, self.name, self._embed.size)
        from evo.knowledge import qdrant

        if self._retrieval.store == EMBEDDED:
            return qdrant.embedded(folder, self.name, self._embed.size)
        return qdrant.served(self._retrieval.store, self.name, self._embed.size)

    def _update(self, store: Store) -> None:
        held = store.ids()
        if gone := held - self._pieces.keys():
            store.remove(gone)
        new = [key for key in self._pieces if key not in held]
        if len(new) >= _WORTH_A_NOTICE:
            log.info("knowledge: embedding %s new passages. They are kept for later runs.", f"{len(new):,}")
        for start in range(0, len(new), _BATCH):
            if self._stop.is_set():
                raise EvoError("Indexing was stopped.")
            store.add({key: self._embed(self._pieces[key].meaning) for key in new[start : start + _BATCH]})

    def _nearest(self, store: Store, query: Vector, count: int) -> list[int]:
        """Stores order ties as they like, so more is asked for until no tie can be left outside."""
        limit = 2 * count
        while True:
            found = store.nearest(query, limit)
            ours = ((-score, self._order[key]) for key, score in found if key in self._order)
            best = sorted(ours)[:count]
            if len(found) < limit or (len(best) == count and -best[-1][0] > found[-1][1]):
                return [place for _, place in best]
            limit *= 4


def _pieces(documents: Documents) -> Mapping[str, Piece]:
    """By a hash of what is embedded. Of equal passages only the first is kept."""
    pieces: dict[str, Piece] = {}
    for path, data in documents.files.items():
        for piece in split(path, data):
            key = uuid.UUID(bytes=hashlib.sha256(piece.meaning.encode()).digest()[:16])
            pieces.setdefault(str(key), piece)
        if len(pieces) > MAX_PASSAGES:
            raise InputError(
                f"knowledge: {documents.folder} is over the limit of {MAX_PASSAGES:,} passages. Name a part."
            )
    if not pieces:
        raise InputError(f"knowledge: no document in {documents.folder} holds text. Name another folder.")
    return pieces
