"""A sweep as the MLflow run under which its jobs are nested."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evo.core.candidate import printable
from evo.tracking.store import cause, connect, find_or_create, tracking_uri

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Parent:
    """All that a job in another process needs, to be nested under its sweep."""

    uri: str
    id: str


class SweepTracker:
    """Finds or makes the sweep's MLflow run. A failing store costs a warning, and leaves `parent` unset."""

    def __init__(self, root: Path, sweep_id: str) -> None:
        self.parent: Parent | None = None
        self.logged: set[str] = set()
        """The names of the jobs that the store has in full."""
        self._root = root
        with _warning():
            uri = tracking_uri()
            self._client, experiment = connect(uri)
            tags = {"evo.id": sweep_id, "evo.folder": printable(str(root))}
            run = find_or_create(self._client, experiment, printable(root.name), tags)
            self.parent = Parent(uri, run.info.run_id)
            self.logged = set(self._finished(experiment, run.info.run_id))

    def finish(self, status: str) -> None:
        """Log the sweep's report, and end with one of MLflow's statuses."""
        if self.parent is None:
            return
        with _warning():
            for file in sorted(self._root.glob("[!.]*.*")):
                if file.is_file():
                    self._client.log_artifact(self.parent.id, str(file))
            self._client.set_terminated(self.parent.id, status)

    def _finished(self, experiment: str, parent: str) -> Iterator[str]:
        children = f"tags.`mlflow.parentRunId` = '{parent}' and attributes.status = 'FINISHED'"
        token = None
        while True:
            page = self._client.search_runs([experiment], children, page_token=token)
            yield from (run.info.run_name for run in page)
            if not (token := page.token):
                return


@contextmanager
def _warning() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each kind of store has errors of its own.
        log.warning("MLflow did not get this sweep: %s\nRunning the sweep again logs it.", cause(error))
