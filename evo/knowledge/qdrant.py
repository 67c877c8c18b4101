"""The index on Qdrant: embedded in this process, or on a server."""

import logging
import os
import shutil
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse

from evo.core.errors import EvoError
from evo.knowledge.store import TIMEOUT, Store, Vector

log = logging.getLogger(__name__)

KEY = "QDRANT_API_KEY"
_PAGE = 10_000


@dataclass(frozen=True)
class _Collection:
    client: QdrantClient
    name: str
    search: models.SearchParams | None = None

    def create(self, size: int) -> "_Collection":
        if not self.client.collection_exists(self.name):
            shape = models.VectorParams(size=size, distance=models.Distance.DOT)
            try:
                self.client.create_collection(self.name, shape)
            except UnexpectedResponse:
                if not self.client.collection_exists(self.name):  # Else another machine was first.
                    raise
        return self

    def ids(self) -> set[str]:
        found: set[str] = set()
        offset = None
        while True:
            points, offset = self.client.scroll(self.name, limit=_PAGE, offset=offset, with_payload=False)
            found |= {str(each.id) for each in points}
            if offset is None:
                return found

    def add(self, vectors: Mapping[str, Vector]) -> None:
        points = [models.PointStruct(id=key, vector=list(map(float, each))) for key, each in vectors.items()]
        self.client.upsert(self.name, points, wait=True)

    def remove(self, ids: Collection[str]) -> None:
        self.client.delete(self.name, models.PointIdsList(points=list(ids)), wait=True)

    def nearest(self, query: Vector, limit: int) -> list[tuple[str, float]]:
        found = self.client.query_points(
            self.name, list(map(float, query)), limit=limit, search_params=self.search, with_payload=False
        )
        return [(str(each.id), each.score) for each in found.points]


@contextmanager
def embedded(folder: Path, name: str, size: int) -> Iterator[Store]:
    """The collection in `folder`, for which the caller holds the lock."""
    warnings.filterwarnings("ignore", "Local mode is not recommended")  # evo has a limit of its own.
    try:
        client = QdrantClient(path=str(folder))
    except Exception as error:  # Its files are JSON, SQLite and pickles, each with errors of its own.
        log.warning("knowledge: the index in %s is damaged, and is built anew: %s", folder, error)
        shutil.rmtree(folder)
        client = QdrantClient(path=str(folder))
    with closing(client):
        yield _Collection(client, name).create(size)


@contextmanager
def served(url: str, name: str, size: int) -> Iterator[Store]:
    """The collection `name` on the server at `url`."""
    key = os.environ.get(KEY, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise EvoError(f"{KEY} holds a character that no key has. Copy it again.")
    try:
        # With a port of its own the client would send an address that has none to 6333.
        client = QdrantClient(url, port=None, api_key=key or None, timeout=TIMEOUT, check_compatibility=False)
        with closing(client):
            yield _Collection(client, name, models.SearchParams(exact=True)).create(size)
    except EvoError:
        raise
    except Exception as error:  # What is no Qdrant server can make the client raise nearly anything.
        cause = " ".join((str(error).replace(key, "[secret]") if key else str(error)).split())[:200]
        raise EvoError(
            f"Qdrant at {url} failed: {cause.rstrip('.')}. Check the address, its port, and {KEY}."
        ) from None
