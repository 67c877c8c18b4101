import os
from pathlib import Path

import pytest

from tests.branches.repos import CODE, commit, git


@pytest.fixture(autouse=True)
def no_git_settings(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def repo():
    """The working folder, as a repository with one commit."""
    git("init", "-q", "-b", "main")
    git("config", "user.name", "Ada")
    git("config", "user.email", "ada@example.org")
    commit(CODE)
    return Path.cwd()


@pytest.fixture
def evo(capsys):
    """Types a command, checks its exit status, and returns all that it printed."""
    from evo.cli.main import main

    def typed(*arguments, status=0):
        got = main([str(each) for each in arguments])
        printed = "".join(capsys.readouterr())
        assert got == status, printed
        return printed

    return typed
