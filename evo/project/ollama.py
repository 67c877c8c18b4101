"""Asking Ollama which models it has."""

import os
from contextlib import suppress
from urllib.parse import urlsplit

import httpx

from evo.core.errors import InputError

USUAL = "http://localhost:11434"
"""Where litellm looks, unless it is told otherwise."""
SECONDS = 3


def address() -> str:
    """`OLLAMA_HOST` as Ollama's own client reads it: a host alone means plain HTTP on the usual port."""
    host = os.environ.get("OLLAMA_HOST", "").strip(" \"'/")
    if not host or "://" in host:
        return host or USUAL
    with suppress(ValueError):
        url = urlsplit(f"http://{'127.0.0.1' * host.startswith(':')}{host}")
        return url._replace(netloc=url.netloc if url.port else f"{url.netloc}:11434").geturl()
    return host


def models(server: str) -> list[str]:
    """The names of the models that `server` has pulled."""
    try:
        answer = httpx.get(f"{server.rstrip('/')}/api/tags", timeout=SECONDS, trust_env=False)
        return [str(each["name"]) for each in answer.raise_for_status().json()["models"] or ()]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
        raise InputError(
            f"Ollama does not answer at {server}. Start it with `ollama serve`, or set models.api_base."
        ) from None


def for_code(names: list[str]) -> list[str]:
    """Those that write text on the user's own machine, the ones made for code first."""
    own = [name for name in names if "embed" not in name and not name.endswith(("-cloud", ":cloud"))]
    return sorted(own, key=lambda name: "code" not in name and "devstral" not in name)
