import os
import socket

import pytest


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    """A .env sets variables for good, and Ollama is looked for at a port of ours that refuses."""
    before = set(os.environ)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed.getsockname()[1]}")
        yield
    for name in set(os.environ) - before:
        del os.environ[name]
