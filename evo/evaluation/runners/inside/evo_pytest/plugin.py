"""Makes every test run, and reports each to evo. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import sys
from contextlib import ExitStack, contextmanager, nullcontext
from fnmatch import fnmatch
from pathlib import Path
from signal import ITIMER_REAL, SIGALRM, setitimer, signal
from time import time_ns
from typing import Any, Generator, Iterator

import pytest

from .channel import Channel
from .failures import Hang, describe, skipped_by_code_under_test
from .guard import Guard, foreign_hook, rewritten_test
from .options import OVERRIDES, accept_absent_plugins
from .repository import Repository
from .shortcut import Shortcut
from .sparing import run_all_but
from .tracing import Tracer

Wrapper = Generator[None, Any, None]
_wrapper = pytest.hookimpl(hookwrapper=True, tryfirst=True)


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    """Take evo's order before any conftest.py runs. A pytest that a test starts finds none."""
    folder = os.environ.pop("EVO_CHANNEL", None)
    if folder:
        os.environ["PYTEST_PLUGINS"] = os.environ["PYTEST_PLUGINS"].replace(__name__, "").strip(",")
        channel = Channel(folder)
        repository = Repository(channel.order["root"])
        pluginmanager.register(Reporter(channel, repository), "evo-reporter")
        if "reach" in channel.order:
            pluginmanager.register(Shortcut(channel, repository))
        accept_absent_plugins(parser)
        pluginmanager.set_blocked("lfplugin")
        pluginmanager.set_blocked("nfplugin")
        # Code that imports this package in order to patch it now gets a copy.
        for name in [name for name in sys.modules if name.partition(".")[0] == __package__]:
            del sys.modules[name]


def _unrendered(*_: object, **__: object) -> str:
    return "failed"


class Reporter:
    """The hooks of one run."""

    def __init__(self, channel: Channel, repository: Repository) -> None:
        self._channel = channel
        self._repository = repository
        self._tracer = Tracer(self._repository) if channel.order.get("trace") else None
        self._errors: list[tuple[BaseException, str | None]] = []
        self._reports: list[pytest.TestReport] = []
        # The guard is dear, and whatever a candidate seems to gain by the shortcut is put to a full run.
        self._guarded = "reach" not in channel.order
        self._began = time_ns()
        channel.send("start")

    @_wrapper
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Wrapper:
        early_config.known_args_namespace.no_cov = True
        self._manager = early_config.pluginmanager
        with self._importing():
            outcome = yield
        if outcome.excinfo and not isinstance(outcome.excinfo[1], pytest.UsageError):
            self._channel.send("unbuilt", id="", **describe(outcome.excinfo[1], self._repository))
            self._channel.send("end")

    @_wrapper
    def pytest_cmdline_main(self, config: pytest.Config) -> Wrapper:
        vars(config.option).update(OVERRIDES)
        named = [Path(os.path.abspath(argument)) for argument in config.args]  # noqa: PTH100
        for path in (Path(self._channel.order["root"], path) for path in self._channel.order.get("also", ())):
            patterns = config.getini("python_files")
            is_test = any(fnmatch(path.name, pattern) or path.match(pattern) for pattern in patterns)
            if is_test and not any(place in named for place in (path, *path.parents)):
                config.args.append(str(path))
        yield

    @_wrapper
    def pytest_collection(self, session: pytest.Session) -> Wrapper:
        with self._importing():
            yield
        self._channel.send("collected", ids=[self._repository.name(item) for item in session.items])
        self._check(thorough=True)
        path = rewritten_test(self._manager, self._repository, self._began)
        if path:
            self._channel.send("patched", name=path)

    @_wrapper
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        if type(collector) is pytest.Module:
            self._repository.test_files.add(self._repository.relative(str(collector.path)))
        outcome = yield
        report = None if outcome.excinfo else outcome.get_result()
        if report and report.passed:
            return
        call = getattr(report, "call", None)
        error = outcome.excinfo[1] if outcome.excinfo else call and call.excinfo and call.excinfo.value
        if report and report.skipped and not (error and skipped_by_code_under_test(error, self._repository)):
            self._channel.send("skipped", id=self._repository.name(collector))
        else:
            failure = describe(error or Exception(report and report.longreprtext), self._repository)
            self._channel.send("unbuilt", id=self._repository.name(collector), **failure)
        if outcome.excinfo:  # A sys.exit() at import would keep the other files from running.
            outcome.force_result(pytest.CollectReport(collector.nodeid, "failed", "It exited.", []))

    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        spared = set(self._channel.order.get("spare", ()))
        if not spared:
            return None
        run_all_but(spared, [(self._repository.name(item), item) for item in session.items], self._channel)
        return True

    @_wrapper
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        with self._tracer.sharing() if self._tracer and fixturedef.scope != "function" else nullcontext():
            yield

    @_wrapper
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        self._errors, self._reports = [], []
        if self._tracer:
            self._tracer.start()
        outcome = yield
        if outcome.excinfo:
            self._errors.append((outcome.excinfo[1], None))
        if self._guarded:
            self._check(thorough=False)
        test = self._repository.name(item)
        self._send_result(test, cut_short=bool(outcome.excinfo))
        self._send_lines(test)
        if any(isinstance(error, Hang) for error, _ in self._errors):
            self._channel.send("hung")
            item.session.shouldstop = self._channel.order["stop_at_hang"] and "A test hangs."

    @_wrapper
    def pytest_runtest_call(self) -> Wrapper:
        limit = self._channel.order["test_timeout"]
        if limit:
            signal(SIGALRM, self._interrupt)
            setitimer(ITIMER_REAL, limit, limit / 10)  # It repeats, for code that catches everything.
        yield
        if limit:
            setitimer(ITIMER_REAL, 0)

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call

    @_wrapper
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Wrapper:
        raised = call.excinfo
        if isinstance(item, pytest.Function):  # Rendering is most of the cost of a failing test.
            vars(item).update(repr_failure=_unrendered, _repr_failure_py=_unrendered)
        report = (yield).get_result()
        if report.failed:
            rendered = None if report.longrepr == _unrendered() else report.longreprtext
            self._errors.append((call.excinfo.value if call.excinfo else Exception(), rendered))
        for info in filter(None, (raised, call.excinfo) if report.skipped else ()):
            skip = skipped_by_code_under_test(info.value, self._repository)
            if skip:
                self._errors.append((skip, f"The code under test skipped the test: {skip}"))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        self._check(thorough=True)
        self._channel.send("end")

    @contextmanager
    def _importing(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self._tracer:
                self._tracer.start()
                stack.enter_context(self._tracer.sharing())
            yield
        self._send_lines("")

    def _interrupt(self, *_: object) -> None:
        error = Hang("The test did not finish in time. It may loop for ever.")
        self._errors.append((error, None))
        raise error

    def _check(self, *, thorough: bool) -> None:
        name = _GUARD.patched(self._repository, thorough=thorough)
        if thorough:
            name = name or foreign_hook(self._manager, self._repository)
        if name:
            self._channel.send("patched", name=name)

    def _send_result(self, test: str, *, cut_short: bool) -> None:
        # pytest gives subtests reports of their own class, and one that is skipped leaves the test passing.
        own = [report for report in self._reports if type(report) is pytest.TestReport]
        hung = any(isinstance(error, Hang) for error, _ in self._errors)
        seconds = 0 if hung or cut_short else sum(report.duration for report in own)
        failed = [report for report in self._reports if report.failed]
        if hung or cut_short or failed or (self._errors and any(report.skipped for report in own)):
            error, message = self._errors[0] if self._errors else (Exception(), failed[0].longreprtext)
            self._channel.send(
                "failed", id=test, seconds=seconds, **describe(error, self._repository, message)
            )
        else:
            ran = any(report.when == "call" and report.passed for report in own)
            self._channel.send("passed" if ran else "skipped", id=test, seconds=seconds)

    def _send_lines(self, test: str) -> None:
        if self._tracer:
            own, shared = self._tracer.take()
            self._channel.send("lines", id=test, lines=own)
            if test and shared:
                self._channel.send("lines", id="", lines=shared)


_GUARD = Guard()
