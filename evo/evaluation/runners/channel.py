"""evo's end of the channel to a test runner: an order goes in, and signed records come back."""

import hmac
import json
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evo.core.candidate import plain
from evo.evaluation.runners import untrusted
from evo.sandbox import discard

Record = dict[str, Any]


@dataclass(frozen=True)
class Channel:
    """A folder in the box's scratch, for one run."""

    folder: Path
    key: str

    def records(self) -> list[Record]:
        """What the runner sent, up to the first line that it did not sign."""
        records = []
        for line in untrusted.read(self.folder.parent, f"{self.folder.name}/records").split(b"\n"):
            signature, _, body = line.partition(b" ")
            if signature != hmac.digest(self.key.encode(), body, "sha256").hex().encode():
                break
            records.append(json.loads(body))
        return records


@contextmanager
def open_channel(scratch: Path, **order: object) -> Iterator[Channel]:
    """A channel that holds `order`, and that is removed afterwards."""
    scratch.mkdir(parents=True, exist_ok=True)
    channel = Channel(Path(tempfile.mkdtemp(prefix="channel-", dir=scratch.resolve())), secrets.token_hex())
    try:
        (channel.folder / "order.json").write_text(json.dumps({**order, "key": channel.key}, default=plain))
        (channel.folder / "records").touch()
        yield channel
    finally:
        discard(channel.folder)
