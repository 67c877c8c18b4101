"""The guardian: starts the server in its confinement, and clears up when evo or the server ends."""

from __future__ import annotations

import json
import os
import select
import sys
from pathlib import Path
from typing import NoReturn

from . import Plan, command, disk, processes


def main(channel: int) -> None:
    """Read the plan from stdin, and guard until anything more comes from there, or its end."""
    evo = os.getppid()
    plan: Plan = json.loads(sys.stdin.buffer.readline())
    try:
        processes.adopt_orphans()
        if os.fork() == 0:
            _become_server(plan, channel)
        os.close(channel)
        # A fork of evo may keep stdin open after evo was killed.
        while os.getppid() == evo and not select.select([0], [], [], 0.25)[0]:
            pass
    finally:
        processes.end_descendants()
        private = Path(plan["private"])
        private.chmod(0o700)
        disk.empty(private)
        private.rmdir()


def _become_server(plan: Plan, channel: int) -> NoReturn:
    try:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        env = {name: value for name, value in plan["env"].items() if name != "PYTHONPATH"}
        os.execve(plan["python"], [plan["python"], *command("server", channel)], env)
    except Exception as error:
        print(error, flush=True)
    finally:
        os._exit(1)
