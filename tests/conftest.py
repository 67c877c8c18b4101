import os
import signal

import pytest
from hypothesis import settings

settings.register_profile("evo", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("evo")
# For fixtures of a wider scope, which run where pytest was started.
os.environ["EVO_IGNORE_FILES"] = "1"
for _name in [name for name in os.environ if name.startswith("OTEL_")]:
    del os.environ[_name]  # No test may send spans to a real receiver.
# A shell's background job ignores Ctrl-C, and so would each command that a test sends one.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The same under nohup.


@pytest.fixture(autouse=True)
def own_working_folder(tmp_path_factory, monkeypatch):
    """Runs and MLflow stores land in the working folder. No test may find a real key, server or evo.yaml."""
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    monkeypatch.setenv("EVO_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    monkeypatch.setenv("EVO_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    for name in (
        "EVO_IGNORE_FILES",
        "OPENAI_API_KEY",
        "ANTHROPIC_API_KEY",
        "GEMINI_API_KEY",
        "EVO_API_KEY",
        "MLFLOW_TRACKING_URI",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_MODEL_CATALOG_URI", "")
