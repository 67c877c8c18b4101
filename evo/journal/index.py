"""Where each record lies in the journal's file."""

import sqlite3

Address = tuple[str, str, str]
"""A record's kind, place and key."""


class Index:
    """Spans of bytes by address. SQLite keeps one in about 20 bytes, where a dict takes over 200."""

    def __init__(self) -> None:
        self._table = sqlite3.connect(":memory:", check_same_thread=False)
        self._table.execute("CREATE TABLE spans (address INTEGER PRIMARY KEY, length, start)")

    def add(self, address: Address, length: int, start: int) -> None:
        """Note a record."""
        self._table.execute("REPLACE INTO spans VALUES (?, ?, ?)", (hash(address), length, start))

    def get(self, address: Address) -> tuple[int, int] | None:
        """The length and the start of a record, if there is one."""
        query = "SELECT length, start FROM spans WHERE address = ?"
        span: tuple[int, int] | None = self._table.execute(query, (hash(address),)).fetchone()
        return span

    def close(self) -> None:
        """Free it."""
        self._table.close()
