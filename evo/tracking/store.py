"""Reaching the MLflow store."""

import os
import re
import warnings
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

EXPERIMENT = "evo"
_SWITCHES = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
}


def tracking_uri() -> str:
    """`MLFLOW_TRACKING_URI`, or else mlflow.db in the working folder."""
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path.cwd() / 'mlflow.db'}"


def connect(uri: str) -> tuple["MlflowClient", str]:
    """A client, and the id of evo's experiment. Processes that create a SQLite store at once crash."""
    for name, value in _SWITCHES.items():
        os.environ.setdefault(name, value)
    warnings.filterwarnings("ignore", "IProgress not found")  # From importing MLflow in a notebook.
    from mlflow import MlflowClient

    with _creation_lock(uri):
        client = MlflowClient(uri)
        name = os.environ.get("MLFLOW_EXPERIMENT_NAME", EXPERIMENT)
        experiment = client.get_experiment_by_name(name)
        return client, experiment.experiment_id if experiment else client.create_experiment(name)


def find_or_create(client: "MlflowClient", experiment: str, name: str, tags: dict[str, str]) -> "Run":
    """The one MLflow run with the tag `evo.id` of `tags`, marked as running."""
    for run in client.search_runs([experiment], f"tags.`evo.id` = '{tags['evo.id']}'", max_results=1):
        client.update_run(run.info.run_id, "RUNNING")
        return run
    return client.create_run(experiment, tags=tags, run_name=name)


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


def cause(error: BaseException) -> str:
    """What went wrong with the store, in a line, without the password in its address."""
    return re.sub(r"//[^/\s]*@", "//", str(error).strip().partition("\n")[0])[:300]
