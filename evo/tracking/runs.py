"""A journal as an MLflow run. It works on a thread of its own, so a slow store never holds up a run."""

import logging
import re
import threading
import time
from collections import deque
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from evo.analysis.result import Result
from evo.core.candidate import printable
from evo.journal import Entry, Journal
from evo.journal.records import Generation, Header
from evo.tracking.store import cause, connect, find_or_create, tracking_uri
from evo.tracking.sweeps import Parent

if TYPE_CHECKING:
    from mlflow.entities import Metric

log = logging.getLogger(__name__)

PERIOD = 1.0
"""Seconds between batches, and before the first, which loads MLflow."""
MAX_PARAMETER = 500
"""Older servers refuse longer values. The whole value is in the artifact config.yaml."""
MAX_NAME = 250
_STATUS = {"interrupted": "KILLED", "error": "FAILED"}


class Tracker:
    """Follows a journal into one MLflow run. A resumed run goes on in the same one."""

    def __init__(self, journal: Journal, header: Header, parent: Parent | None = None) -> None:
        self._uri = parent.uri if parent else tracking_uri()
        self._parent = parent
        self._candidates = -1.0
        """How far an earlier process has logged this run."""
        self._generations: deque[Entry] = deque()
        self._result: Result | None = None
        self._begun, self._over = threading.Event(), threading.Event()
        journal.follow(self._generations.append, lambda _: self._begun.set(), only=Generation)
        self._begun.clear()  # Only a new generation counts, so that loading MLflow does not slow a replay.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="evo-mlflow")
        self._work = self._thread.submit(self._follow, journal.folder, header)

    def finish(self, result: Result | None) -> None:
        """Log the result and the run's files, and wait until all is stored. A failure is only a warning."""
        self._result = result
        self._over.set()
        self._begun.set()
        self._thread.shutdown()
        if error := self._work.exception():
            log.warning(
                "MLflow did not get this run: %s\nThe run's folder is whole; `evo resume` logs it again.",
                cause(error),
            )

    def _follow(self, folder: Path, header: Header) -> None:
        self._begun.wait()
        self._over.wait(PERIOD)
        self._open(folder, header)
        while not self._over.wait(PERIOD):
            self._log_generations()
        self._log_generations()
        self._log_result(self._result)

    def _open(self, folder: Path, header: Header) -> None:
        self._client, experiment = connect(self._uri)
        from mlflow.entities import Param, RunTag

        tags = {"evo.id": header.id, "evo.folder": printable(str(folder))}
        tags |= {"mlflow.parentRunId": self._parent.id} if self._parent else {}
        run = find_or_create(self._client, experiment, printable(folder.name), tags)
        self._id, self._candidates = run.info.run_id, run.data.metrics.get("candidates", -1)
        names = {"task": header.task, "strategy": header.strategy, "models": header.models}
        # Keys that users name may come to the same parameter, and a store refuses two values for one.
        values = {_name(key): value for key, value in (header.identity | names).items()}
        params = [Param(name, printable(str(value))[:MAX_PARAMETER]) for name, value in values.items()]
        self._client.log_batch(self._id, params=params, tags=[RunTag(*each) for each in tags.items()])

    def _log_generations(self) -> None:
        batch = []
        while self._generations:
            entry = self._generations.popleft()
            values = {**entry.data, **entry.data["metrics"], "seconds": entry.seconds}
            if values["candidates"] > self._candidates:
                batch += _metrics(values, step=values.pop("generation"))
        self._client.log_batch(self._id, batch)

    def _log_result(self, result: Result | None) -> None:
        if result is None:
            self._client.set_terminated(self._id, "FAILED")
            return
        totals = {f"spent.{name}": value for name, value in vars(result.spent).items()}
        verdict: dict[str, object] = {"solved": result.solved, "hidden_passed": result.hidden_passed}
        verdict |= {
            "confidence": result.confidence,
            "written_tests": result.written_tests and len(result.written_tests),
        }
        self._client.log_batch(self._id, _metrics(verdict | totals, step=0))
        self._client.set_tag(self._id, "stop_reason", result.stop_reason)
        for pattern in ("*.patch", "config.yaml", "result.json", "report.md", "*.png"):
            for file in result.folder.glob(pattern):
                self._client.log_artifact(self._id, str(file))
        self._client.set_terminated(self._id, _STATUS.get(result.stop_reason, "FINISHED"))


def _metrics(values: Mapping[str, object], step: int) -> list["Metric"]:
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    numbers = {name: float(value) for name, value in values.items() if isinstance(value, int | float)}
    return [Metric(_name(name), value, now, step) for name, value in numbers.items()]


def _name(key: str) -> str:
    return re.sub(r"[^\w. -]", "_", key)[:MAX_NAME]
