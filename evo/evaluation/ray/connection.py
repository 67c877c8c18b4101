"""Connecting to a running cluster. evo never starts one, because a head node calls outside hosts."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from evo.core.errors import InputError

_ANSWER_SECONDS = 10
_SWITCHES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    # Under `uv run` Ray would upload the working folder, with its hidden tests and its .env.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Ray would take SIGTERM for a crash. For evo it is a request to save and stop.
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",
    # It would wait minutes for a cluster that has left only its address behind.
    "RAY_NUM_REDIS_GET_RETRIES": "2",
}
_REMEDY = "Start one as docs/clusters.md shows, and run evo on one of its machines."


def require_ray() -> None:
    """Raise `InputError` unless Ray is installed."""
    if not find_spec("ray"):
        raise InputError('Ray is not installed. In a clone of evo, run: pip install ".[ray]"')


@contextmanager
def connected(address: str, **options: Any) -> Iterator[None]:
    """A connection to `address`, HOST:PORT or `auto`; or the one that the caller's own `ray.init` has made.

    `options` are for `ray.init`. Enter it off the main thread, where Ray leaves signal handlers alone.
    """
    for name, value in _SWITCHES.items():
        os.environ.setdefault(name, value)
    import ray

    if ray.is_initialized():
        yield
        return
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address
    if address != "auto":
        _knock(address)
    try:
        ray.init(address, **{"logging_level": logging.ERROR, "log_to_driver": False, **options})
    except (OSError, RuntimeError, ValueError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].partition(". ")[0].rstrip(".:")
        raise InputError(f"Cannot join a Ray cluster at '{address}': {cause}. {_REMEDY}") from None
    try:
        yield
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    host, _, port = address.rpartition(":")
    if "/" in host or not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError(
            f"A Ray cluster's address is HOST:PORT or auto, and cannot be '{address}'. {_REMEDY}"
        )
    try:
        socket.create_connection((host.strip("[]"), int(port)), _ANSWER_SECONDS).close()
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address}: {error.strerror or error}. {_REMEDY}"
        ) from None
