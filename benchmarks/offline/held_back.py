"""A task's conftest.py: it leaves out the tests that held_back.txt names, and limits each one's CPU time.

The hidden grade lays a shorter held_back.txt over the one that the search saw.
"""

import signal

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("cpu_seconds", "A test fails after so much CPU time. 0 is no limit.", default="0")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    held_back = set((config.rootpath / "held_back.txt").read_text().splitlines())
    items[:] = [item for item in items if item.nodeid not in held_back]


def pytest_configure() -> None:
    # QuixBugs' tests read these two switches from the pytest module.
    vars(pytest).update(use_correct=False, run_slow=False)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    signal.signal(signal.SIGPROF, lambda *_: pytest.fail("The test ran out of time."))
    signal.setitimer(signal.ITIMER_PROF, float(item.config.getini("cpu_seconds")))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport() -> None:
    # A wrapper around the call would be shorter, but would add its own frame to every traceback.
    signal.setitimer(signal.ITIMER_PROF, 0)
