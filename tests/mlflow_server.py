"""MLflow's own server, on loopback."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx


@contextmanager
def mlflow_server():
    """Its address, once it answers. Its store is in the working folder."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    serve = [sys.executable, "-m", "mlflow", "server", "--port", str(port), "--workers", "1"]
    serve += ["--backend-store-uri", "sqlite:///server.db"]
    env = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with subprocess.Popen(serve, env=env, start_new_session=True) as server:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=9), timeout=120) as client:
                client.get(f"{url}/health").raise_for_status()
            yield url
        finally:
            os.killpg(server.pid, signal.SIGKILL)
