"""Short ways to put a question to a model."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from evo.core.model import Message, Request
from evo.models import ApiModel
from tests.standin import StandIn

REQUEST = Request((Message("system", "Be brief."), Message("user", "Say hello.")), seed=7)


def question(text, seed=7):
    return Request((Message("user", text),), seed)


def ask(model, request=REQUEST):
    return asyncio.run(model.complete(request))


def exchange(response, provider="endpoint", name="tiny", request=REQUEST, **fields):
    """The reply to one call that is answered with `response`, and the server that saw it."""
    with StandIn(lambda _: response) as server:
        base = server.origin if provider in ("anthropic", "ollama", "azure") else server.url
        model = ApiModel(name, provider, base, **{"key_variable": "TEST_KEY", "key_required": False} | fields)
        try:
            return ask(model, request), server
        finally:
            assert len(server.requests) == 1


def python(script, *arguments, cwd=None, **variables):
    """Run `script` in a fresh interpreter that shows every warning."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LITELLM_")}
    environment |= {"PYTHONPATH": str(Path(__file__).parents[2]), **variables}
    command = [sys.executable, "-W", "always", "-c", script, *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
