"""The plug-in's end of the channel to evo: it reads an order and appends signed records."""

from __future__ import annotations

import json
import os
from hmac import digest
from json import dumps
from os import getpid, write
from pathlib import Path


class Channel:
    """The functions that it uses are bound at import, because tests mock them in their modules."""

    def __init__(self, folder: str) -> None:
        self._sent: list[bytes] = []
        self.open(folder)

    def open(self, folder: str) -> None:
        """Take the order in `folder`, and send there all that has been sent so far."""
        file = Path(folder, "order.json")
        self.order = json.loads(file.read_bytes())
        if self.order["once"]:
            file.unlink()
        self._key = self.order.pop("key").encode()
        self._records = os.open(Path(folder, "records"), os.O_WRONLY | os.O_APPEND)
        self.adopt()
        for body in self._sent:
            self._write(body)

    def adopt(self) -> None:
        """Let this process, and no other, send. One that a test forked has no say."""
        self._pid = getpid()

    def close(self) -> None:
        """Send nothing more until the next `open`."""
        os.close(self._records)

    def send(self, kind: str, **fields: object) -> None:
        """Append a record at once, so that it outlives a crash."""
        if getpid() == self._pid:
            body = dumps({"kind": kind, **fields}).encode()
            self._write(body)
            if "reach" in self.order:  # The forks of a paused run each report its collection.
                self._sent.append(body)

    def _write(self, body: bytes) -> None:
        write(self._records, b"%s %s\n" % (digest(self._key, body, "sha256").hex().encode(), body))
