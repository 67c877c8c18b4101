"""Reaching the MLflow store."""

import os
import re
import warnings
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from evo.core.errors import EvoError
from evo.repo.git import git

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

EXPERIMENT = "evo"
FILE_NAME = "mlflow.db"
_SWITCHES = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
}


def tracking_uri() -> str:
    """`MLFLOW_TRACKING_URI`, or else mlflow.db in the working folder."""
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path.cwd() / FILE_NAME}"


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
    if store != Path.cwd() / FILE_NAME:
        return FileLock(f"{store}.lock")
    # MLflow's folder of artifacts. The working folder is often the user's repository, which must stay clean.
    artifacts = Path("mlruns")
    artifacts.mkdir(exist_ok=True)
    with suppress(FileExistsError), (artifacts / ".gitignore").open("x") as file:
        file.write("*\n")
    if not store.exists():
        _hide_from_git(store)
    return FileLock(artifacts / "store.lock")


def _hide_from_git(store: Path) -> None:
    """Name it in .git/info/exclude, which unlike a .gitignore is no file of the project's."""
    with suppress(EvoError, OSError):  # There is no repository, or it is read-only.
        found = git(store.parent, "rev-parse", "--git-path", "info/exclude", personal=True)
        exclude = store.parent / os.fsdecode(found).removesuffix("\n")
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("a+b") as file:
            file.seek(0)
            if FILE_NAME.encode() not in file.read().splitlines():
                file.write(f"\n# MLflow's store, which evo has made.\n{FILE_NAME}\n".encode())


def cause(error: BaseException) -> str:
    """What went wrong with the store, in a line, without the password in its address."""
    return re.sub(r"//[^/\s]*@", "//", str(error).strip().partition("\n")[0])[:300]
