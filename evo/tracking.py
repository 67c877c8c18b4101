"""MLflow as a view of the journal. It works on a thread of its own, so a slow store never holds up a run."""

import logging
import os
import re
import threading
import time
import warnings
from collections import deque
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from evo.analysis.result import Result
from evo.core.candidate import printable
from evo.journal import Entry, Journal
from evo.journal.records import Generation, Header

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Metric

log = logging.getLogger(__name__)

EXPERIMENT = "evo"
PERIOD = 1.0
"""Seconds between batches, and before the first, which loads MLflow."""
MAX_PARAMETER = 500
"""Older servers refuse longer values. The whole value is in the artifact config.yaml."""
_SWITCHES = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
}
_STATUS = {"interrupted": "KILLED", "error": "FAILED"}


def tracking_uri() -> str:
    """`MLFLOW_TRACKING_URI`, or else mlflow.db in the working folder."""
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path.cwd() / 'mlflow.db'}"


class Tracker:
    """Follows a journal into one MLflow run. A resumed run goes on in the same one."""

    def __init__(self, journal: Journal, header: Header) -> None:
        self._uri = tracking_uri()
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
            cause = re.sub(r"//[^/\s]*@", "//", str(error).strip().partition("\n")[0])[:300]
            log.warning(
                "MLflow did not get this run: %s\nThe run's folder is whole; `evo resume` logs it again.",
                cause,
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
        for name, value in _SWITCHES.items():
            os.environ.setdefault(name, value)
        warnings.filterwarnings("ignore", "IProgress not found")  # From importing MLflow in a notebook.
        from mlflow.entities import Param

        self._client, experiment = _connect(self._uri)
        for run in self._client.search_runs([experiment], f"tags.`evo.id` = '{header.id}'", max_results=1):
            self._id = run.info.run_id
            self._candidates = run.data.metrics.get("candidates", -1)
            self._client.update_run(self._id, "RUNNING")
            return
        tags = {"evo.id": header.id, "evo.folder": printable(str(folder))}
        self._id = self._client.create_run(experiment, tags=tags, run_name=printable(folder.name)).info.run_id
        names = {"task": header.task, "strategy": header.strategy, "models": header.models}
        values = {
            key: printable(str(value))[:MAX_PARAMETER] for key, value in (header.identity | names).items()
        }
        self._client.log_batch(self._id, params=[Param(_name(key), value) for key, value in values.items()])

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
        verdict = {"solved": result.solved, "hidden_passed": result.hidden_passed}
        self._client.log_batch(self._id, _metrics(verdict | totals, step=0))
        self._client.set_tag(self._id, "stop_reason", result.stop_reason)
        for pattern in ("best.patch", "config.yaml", "result.json", "report.md", "*.png"):
            for file in result.folder.glob(pattern):
                self._client.log_artifact(self._id, str(file))
        self._client.set_terminated(self._id, _STATUS.get(result.stop_reason, "FINISHED"))


def _metrics(values: Mapping[str, object], step: int) -> list["Metric"]:
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    numbers = {name: float(value) for name, value in values.items() if isinstance(value, int | float)}
    return [Metric(_name(name), value, now, step) for name, value in numbers.items()]


def _connect(uri: str) -> tuple["MlflowClient", str]:
    """A client, and the id of evo's experiment. Processes that create a SQLite store at once crash."""
    from mlflow import MlflowClient

    with _creation_lock(uri):
        client = MlflowClient(uri)
        name = os.environ.get("MLFLOW_EXPERIMENT_NAME", EXPERIMENT)
        experiment = client.get_experiment_by_name(name)
        return client, experiment.experiment_id if experiment else client.create_experiment(name)


def _creation_lock(uri: str) -> AbstractContextManager[object]:
    if not uri.startswith("sqlite:///"):
        return nullcontext()
    store = Path(uri.removeprefix("sqlite:///"))
    if store != Path.cwd() / "mlflow.db":
        return FileLock(f"{store}.lock")
    # MLflow's folder of artifacts. The working folder is often the user's repository, which must stay clean.
    artifacts = Path("mlruns")
    artifacts.mkdir(exist_ok=True)
    (artifacts / ".gitignore").write_text("*\n")
    return FileLock(artifacts / "store.lock")


def _name(key: str) -> str:
    return re.sub(r"[^\w. -]", "_", key)
