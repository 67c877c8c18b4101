"""The index on PostgreSQL with pgvector."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import sql

from evo.core.errors import EvoError
from evo.knowledge.store import TIMEOUT, Store, Vector


@dataclass(frozen=True)
class _Table:
    connection: psycopg.Connection[Any]
    name: str

    def create(self, size: int) -> "_Table":
        with self.connection.transaction():
            # IF NOT EXISTS is not safe against a second client that does the same.
            self._do("SELECT pg_advisory_xact_lock(hashtext('evo knowledge'))")
            try:
                self._do("CREATE EXTENSION IF NOT EXISTS vector")
            except psycopg.DatabaseError as error:
                raise EvoError(
                    f"The database has no pgvector: {error.diag.message_primary}. "
                    "Install it, and have a superuser run CREATE EXTENSION vector there."
                ) from None
            self._do(f"CREATE TABLE IF NOT EXISTS {{}} (id uuid PRIMARY KEY, embedding vector({size:d}))")
        return self

    def ids(self) -> set[str]:
        return {str(key) for (key,) in self._do("SELECT id FROM {}")}

    def add(self, vectors: Mapping[str, Vector]) -> None:
        keys = sorted(vectors)  # Two clients that take rows in one order cannot deadlock.
        rows = "SELECT * FROM unnest(%s::uuid[], %s::vector[])"
        self._do(f"INSERT INTO {{}} {rows} ON CONFLICT DO NOTHING", keys, [str(vectors[key]) for key in keys])

    def remove(self, ids: Collection[str]) -> None:
        self._do("DELETE FROM {} WHERE id = ANY(%s::uuid[])", list(ids))

    def nearest(self, query: Vector, limit: int) -> list[tuple[str, float]]:
        # The operator gives the dot product's negative. With no index on the column, the search is exact.
        text = "SELECT id, -(embedding <#> %s::vector) AS score FROM {} ORDER BY score DESC LIMIT %s"
        return [(str(key), score) for key, score in self._do(text, str(query), limit)]

    def _do(self, text: str, *values: object) -> psycopg.Cursor[Any]:
        return self.connection.execute(sql.SQL(text).format(sql.Identifier(self.name)), values)


@contextmanager
def served(url: str, name: str, size: int) -> Iterator[Store]:
    """The table `name` in the database at `url`. libpq itself takes the password from the environment."""
    try:
        with psycopg.connect(url, autocommit=True, connect_timeout=TIMEOUT, prepare_threshold=None) as link:
            yield _Table(link, name).create(size)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise EvoError(
            f"PostgreSQL at {url} failed: {cause}. Check the address, the user's rights, and PGPASSWORD."
        ) from None
