"""Real sandboxes, driven from synchronous tests."""

import asyncio
import os
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import pytest

from evo.sandbox.probe import holds

CONFINING = [
    kind for kind in ("namespaces", "landlock") if os.environ.get("CI") == "true" or asyncio.run(holds(kind))
]

every_kind = pytest.mark.parametrize("kind", [*CONFINING, "none"])
confining_kinds = pytest.mark.parametrize("kind", CONFINING)


def run(box, *argv, timeout=60, env={}):  # noqa: B006
    return asyncio.run(box.run(argv, timeout=timeout, env=env))


def run_module(box, module, *args, timeout=60, env={}):  # noqa: B006
    return asyncio.run(box.run_module(module, args, timeout=timeout, env=env))


def run_code(box, code, *args, **options):
    """Run `code` as a warm module."""
    name = f"program{len(list(box.profile.root.glob('program*.py')))}"
    (box.profile.root / f"{name}.py").write_text(textwrap.dedent(code))
    return run_module(box, name, *map(str, args), **options)


def succeeds(box, statement, *args):
    """Whether a statement runs without an `OSError`. Any other failure fails the test."""
    code = f"import os, signal, socket, sys\ntry:\n    {statement}\nexcept OSError:\n    sys.exit(3)"
    finished = run_code(box, code, *args)
    assert finished.status in (0, 3), finished.output
    return finished.status == 0


def alive(marker):
    """Whether any process has `marker` on its command line."""
    if sys.platform != "linux":
        return marker in subprocess.check_output(["ps", "-Awwo", "command"], text=True)
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            if marker.encode() in Path("/proc", pid, "cmdline").read_bytes():
                return True
    return False


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False
