"""A GGUF model that runs inside this process, on llama.cpp."""

import asyncio
import importlib.util
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from annotated_types import Gt, Interval, MinLen

from evo.core.errors import InputError
from evo.core.model import Reply, Request, Usage
from evo.models import replies

if TYPE_CHECKING:
    from evo.models.engine import Engine

# One call already fills the processor, so all local models queue for one thread.
_queue = ThreadPoolExecutor(max_workers=1, thread_name_prefix="evo-local")
_MOST_THREADS = 8
_SPINS = "3000"  # A waiting OpenMP thread spins 300,000 times by default, on a core that the tests need.

# A small model spends half of a reply on talk around its code, so it is held to these words.
_ONE_BLOCK = "in one code block, and nothing else"
_CLOSED_BLOCK = re.compile(r"\s*(`{3,})(?!`).*\n\1", re.DOTALL)


@dataclass(frozen=True)
class LocalModel:
    """A model that needs no key and no server. It needs the extra `local`."""

    name: Annotated[str, MinLen(1)]
    """A .gguf file, or on the Hugging Face Hub `owner/repo`, `owner/repo:QUANT` or `owner/repo/file.gguf`."""
    max_tokens: Annotated[int, Gt(0)] = 512
    temperature: Annotated[float, Interval(ge=0, le=2)] | None = 0.7
    """`None` is llama.cpp's own default."""
    context: Annotated[int, Gt(0)] = 4096
    """Tokens of prompt and reply together."""
    threads: Annotated[int, Gt(0)] | None = None
    """By default one for each core, up to eight."""

    def check(self) -> None:
        """Download and load the model, or raise `InputError`."""
        # The download stays on the caller's thread, where Ctrl-C can stop it.
        _queue.submit(self._engine, self._path).result()

    def worst_case(self, request: Request) -> Usage:
        """The most tokens that `request` can take. They are free."""
        return Usage(min(replies.most_input_tokens(request), self.context), self.max_tokens)

    async def complete(self, request: Request) -> Reply:
        """Answer once the calls that came earlier are done. The same request gets the same text."""
        cancelled = threading.Event()
        try:
            return await asyncio.wrap_future(_queue.submit(self._answer, request, cancelled))
        finally:
            cancelled.set()

    @cached_property
    def _path(self) -> Path:
        if not all(map(importlib.util.find_spec, ("llama_cpp", "gguf", "huggingface_hub"))):
            raise InputError('A local model needs an extra. In a clone of evo, run: pip install ".[local]"')
        os.environ.setdefault("GOMP_SPINCOUNT", _SPINS)  # It is read once, when llama.cpp loads.
        from evo.models import weights

        return weights.locate(self.name)

    def _engine(self, path: Path) -> "Engine":
        from evo.models import engine

        return engine.shared(path, self.context)

    def _answer(self, request: Request, cancelled: threading.Event) -> Reply:
        engine = self._engine(self._path)
        prompt = engine.tokenize(replies.chat(request))
        room = min(self.max_tokens, self.context - len(prompt))
        no_room = f"{replies.NO_ROOM} Or raise that tier's context from {self.context}."
        if room <= 0:
            return Reply("", problem=no_room)
        tokens = self._write(engine, prompt, room, request, cancelled)
        text, usage = engine.text(tokens), Usage(len(prompt), len(tokens))
        if len(tokens) == room < self.max_tokens:
            return Reply(text, usage, no_room)
        return replies.reply(text, "length" if len(tokens) == room else "stop", usage)

    def _write(
        self, engine: "Engine", prompt: list[int], room: int, request: Request, cancelled: threading.Event
    ) -> list[int]:
        one_block = any(each.role == "system" and _ONE_BLOCK in each.content for each in request.messages)
        tokens = engine.tokens("```")[:room] if one_block else []
        threads = self.threads or min(os.cpu_count() or 1, _MOST_THREADS)
        rest = engine.generate(prompt + tokens, request.seed, self.temperature, threads, cancelled)
        for token in islice(rest, room - len(tokens)):
            tokens.append(token)
            if one_block and "`" in engine.text([token]) and _CLOSED_BLOCK.match(engine.text(tokens)):
                break
        return tokens
