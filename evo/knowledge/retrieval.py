"""The keys beneath `retrieval`."""

import importlib.util
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote

from annotated_types import Interval, MinLen

from evo.core.errors import InputError

EMBEDDED = "embedded"
_QDRANT = re.compile(r"https?://[^\s/?#@]+(/[^\s?#@]*)?")
_POSTGRES = re.compile(r"postgres(ql)?://\S*")
_SECRET = re.compile(r"://[^@]*:[^@]*@|^http.*@|[?&#][\w-]*(key|token|secret|password)=", re.IGNORECASE)
_LIBRARIES = ("huggingface_hub", "onnxruntime", "psycopg", "pypdf", "qdrant_client", "tokenizers")


@dataclass(frozen=True)
class Retrieval:
    """Where the index is kept, the embedding model, and the most `tokens` that passages add to a prompt."""

    store: str = EMBEDDED
    model: Annotated[str, MinLen(1)] = "Xenova/all-MiniLM-L6-v2"
    tokens: Annotated[int, Interval(ge=400, le=6000)] = 1200

    def __post_init__(self) -> None:
        # Neither message repeats the value, which may hold a password in a form that is not foreseen.
        if _SECRET.search(unquote(self.store)):
            raise InputError(
                "retrieval.store holds a key or a password, which would be stored with the run. Take it out, "
                "and put it in the environment: QDRANT_API_KEY or PGPASSWORD."
            )
        if not (self.store == EMBEDDED or _QDRANT.fullmatch(self.store) or self.on_postgres):
            raise InputError(
                f"retrieval.store must be {EMBEDDED}, a Qdrant server as http://HOST:6333, "
                "or PostgreSQL as postgresql://USER@HOST/DATABASE."
            )

    @property
    def on_postgres(self) -> bool:
        """Whether the store is pgvector."""
        return bool(_POSTGRES.fullmatch(self.store))

    @property
    def model_folder(self) -> Path | None:
        """The folder that `model` names, if it is no repository on the Hub."""
        path = os.path.expanduser(self.model)  # noqa: PTH111  Path's own raises on an unknown ~user.
        return Path(path).resolve() if os.path.isdir(path) else None  # noqa: PTH112

    def check(self) -> None:
        """Raise `InputError` unless the extra is installed."""
        if not all(map(importlib.util.find_spec, _LIBRARIES)):
            raise InputError('knowledge needs an extra. In a clone of evo, run: pip install ".[knowledge]"')
