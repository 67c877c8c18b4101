"""The local model, made to give every strategy the same luck, and to write each reply only once."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

from pydantic import TypeAdapter

from evo.core.candidate import digest
from evo.core.model import Message, Reply, Request
from evo.models import LocalModel

_REPLY = TypeAdapter(Reply)


@dataclass(frozen=True, kw_only=True)
class Paired(LocalModel):
    """Answers the nth call with one prompt alike in all runs of a `seed`, and keeps its replies in `folder`.

    Within a run the replies are still independent samples, and each counts with all its tokens.
    """

    seed: int
    folder: str

    async def complete(self, request: Request) -> Reply:
        self._asked[request.messages] += 1
        luck = Random(digest([self.seed, request.messages, self._asked[request.messages]]))
        request = Request(request.messages, luck.getrandbits(31))
        file = Path(self.folder, digest([self.name, self.max_tokens, self.temperature, request]))
        if not file.exists():
            reply = await super().complete(request)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.with_suffix(".partial").write_bytes(_REPLY.dump_json(reply))
            file.with_suffix(".partial").replace(file)
        return _REPLY.validate_json(file.read_bytes())

    @cached_property
    def _asked(self) -> Counter[tuple[Message, ...]]:
        return Counter()
