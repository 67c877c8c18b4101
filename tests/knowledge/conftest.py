import os
from pathlib import Path

import pytest

from tests.knowledge import stores


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Each test starts with no index, and all share the downloaded model."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface")
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(usual)))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("PGPASSWORD", stores.PASSWORD)
    monkeypatch.setenv("QDRANT_API_KEY", stores.PASSWORD)


@pytest.fixture(scope="session")
def postgres():
    with stores.postgres() as url:
        yield url


@pytest.fixture
def qdrant():
    with stores.qdrant() as server:
        yield server
