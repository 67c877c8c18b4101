"""A real Ray cluster that can reach nothing: it has only loopback, and sees no process but its own."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from evo import journal
from evo.core.evaluation import Evaluation
from evo.journal.records import Grade, Proposed
from evo.sandbox import discard
from tests.tasks import command

ADDRESS = "127.0.0.1:6379"
_ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
_LOOPBACK_UP = """\
import fcntl, socket, struct, sys, signal
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
print(flush=True)
sys.stdin.read()
"""
# As in ray.cluster_utils: `ray start` adds no node to a cluster that is held to loopback.
_NODE = """\
import signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams

folder, cpus, address = sys.argv[1:]
role = {"gcs_server_port": 6379, "no_monitor": True} if address == "head" else {"gcs_address": address}
sizes = {"num_cpus": int(cpus), "num_gpus": 0, "object_store_memory": 80_000_000}
settings = RayParams(temp_dir=folder, node_ip_address="127.0.0.1", include_dashboard=False, **role, **sizes)
node = Node(settings, head=address == "head")
print("The node is up.", flush=True)
signal.pause()
"""
_SWITCHES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_worker_niceness": "0",
    "RAY_health_check_period_ms": "500",
}


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.05)
    return found


class Cluster:
    """`private` holds the driver's tasks, runs and scratch folders. A `blind` node finds it empty."""

    def __init__(self, folder, keeper):
        self.folder, self.private = folder, folder / "private"
        (self._init,) = psutil.Process(keeper.pid).children()
        self._keeper, self._started = keeper, []
        (self.private / "tmp").mkdir(parents=True)
        (folder / "home").mkdir()
        (folder / "home/ray_bootstrap_config.yaml").write_text("{}")
        (folder / "home/.ray").mkdir()
        (folder / "home/.ray/auth_token").write_text(secrets.token_hex())

    def start(self, argv, *, tmp=None, env=None, **options):
        """Start a process on the cluster's network. Its only child is `argv`."""
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "XDG_"))
        }
        own = {"HOME": str(self.folder / "home"), "TMPDIR": str(tmp or self.private / "tmp")}
        enter = [
            "nsenter",
            f"--target={self._init.pid}",
            "--user",
            "--preserve-credentials",
            "--net",
            "--pid",
        ]
        process = subprocess.Popen(
            [*enter, "--mount", f"--wd={self.private}", *map(str, argv)],
            env=inherited | own | _SWITCHES | (env or {}),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options},
        )
        self._started.append(process)
        return process

    def evo(self, *arguments, **options):
        """Start the command, with `private` on its path."""
        env = {"PYTHONPATH": str(self.private), "RAY_ADDRESS": ADDRESS}
        return Command(self.start(command(*arguments), env=env | options.pop("env", {}), **options))

    def add_node(self, name, *, head=False, blind=False, cpus=1, first="true", env=None):
        """A node with its own temporary folder and cache. `first` is a shell command that shapes it."""
        tmp = Path(tempfile.mkdtemp(prefix=name, dir=self.folder))
        ray = [sys.executable, "-c", _NODE, self.folder / "ray", cpus, "head" if head else ADDRESS]
        hide = f"mount -t tmpfs none {self.private}" if blind else "true"
        script = f'cd / && {hide} && {first} && exec "$@"'
        log = tmp / "log"
        with log.open("w") as output:
            env = {"XDG_CACHE_HOME": str(tmp / "cache"), **(env or {})}
            process = self.start(
                ["unshare", "--mount", "sh", "-c", script, "sh", *ray], tmp=tmp, env=env, stdout=output
            )
        wait_until(lambda: "is up" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return Node(tmp, psutil.Process(process.pid))

    def end(self):
        self._keeper.kill()
        for process in self._started:
            process.wait()


class Command:
    def __init__(self, process):
        self._process, self.output = process, ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self._process.stdout:
            self.output += line

    def until(self, condition):
        """Wait for `condition`, which has to come before the command's end."""
        with suppress(AssertionError):
            wait_until(lambda: condition() or not self._reader.is_alive())
        assert condition(), self.output

    def send(self, number):
        psutil.Process(self._process.pid).children()[0].send_signal(number)

    def status(self):
        self._reader.join(150)
        assert not self._reader.is_alive(), self.output
        return self._process.wait()


class Node:
    def __init__(self, tmp, process):
        self.tmp, self._process = tmp, process

    def processes(self):
        return self._process.children(recursive=True)

    def sandboxes(self):
        """Its processes that belong to a sandbox."""
        found = []
        for each in self.processes():
            with suppress(psutil.Error):
                found += [each] if "evo/sandbox" in " ".join(each.cmdline()) else []
        return found

    def alive(self):
        return bool(self._process.children())

    def visits(self):
        """What the stage `Watch` has noted here."""
        path = self.tmp / "visits"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def leftovers(self):
        return [*self.tmp.glob("evo-*"), *self.sandboxes()]

    def kill(self):
        """Like a power cut: nothing gets the time to report that something else has died."""
        first, *others = self.processes()  # nsenter would stop along with its own child.
        for end in (psutil.Process.suspend, psutil.Process.kill):
            for each in others:
                with suppress(psutil.Error):
                    end(each)
        first.kill()
        wait_until(lambda: not self._process.children())


@contextmanager
def isolated():
    """A cluster with no node yet. The folder has a short name, as the paths of Ray's sockets must."""
    folder = Path(tempfile.mkdtemp(prefix="ray"))
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*_ISOLATED, sys.executable, "-c", _LOOPBACK_UP], stdin=pipe, stdout=pipe
    ) as keeper:
        assert keeper.stdout.readline(), "These tests need user namespaces."
        cluster = Cluster(folder, keeper)
        try:
            yield cluster
        finally:
            cluster.end()
            discard(folder)


def findings(run):
    """All that a run proposed and judged, whatever the order of its journal."""
    kinds = (Proposed, Evaluation, Grade)
    entries = [(entry, kind) for entry in journal.read(run) for kind in kinds if entry.holds(kind)]
    found = {(entry.kind, entry.place, entry.key): entry.parse(kind) for entry, kind in entries}
    assert len(found) == len(entries), "A step was done twice."
    return found | {"patch": (run / "best.patch").read_text()}
