import asyncio
import os
import shutil
import signal
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from evo.core.errors import MachineryError
from evo.sandbox import choose
from evo.sandbox.probe import holds
from tests.sandbox.boxes import (
    CONFINING,
    alive,
    confining_kinds,
    eventually,
    every_kind,
    run,
    run_code,
    succeeds,
)

# Leaves a daemon in a session of its own, with the first argument on its command line.
DAEMON = """
import os, subprocess, sys, time
if os.fork() == 0:
    sleeper = [sys.executable, "-c", "import time; time.sleep(60)", sys.argv[1] + "-daemon"]
    subprocess.Popen(sleeper, start_new_session=True)
    os._exit(0)
os.wait()
open("started", "w").close()
time.sleep(float(sys.argv[2]))
"""


@pytest.fixture
def marker():
    return uuid.uuid4().hex


def test_the_strongest_kind_that_holds_is_chosen():
    assert asyncio.run(choose()) == [*CONFINING, "none"][0]


@every_kind
def test_the_probe_tells_confinement_from_none(kind):
    assert asyncio.run(holds(kind)) == (kind != "none")


@every_kind
def test_a_run_reports_its_status_and_both_streams(box):
    finished = run(box, "sh", "-c", r"echo err >&2; printf 'out \377\n'; cat; exit 3")
    assert (finished.status, finished.exceeded) == (3, None)
    assert (finished.stdout, finished.output) == ("out \ufffd\n", "out \ufffd\nerr\n")
    assert run(box, "sh", "-c", "kill -TERM $$").status == -signal.SIGTERM


@every_kind
def test_a_program_that_cannot_start_is_a_status(box, write):
    write("root/text")
    missing = run(box, "no-such-program")
    assert (missing.status, missing.output) == (127, "no-such-program: No such file or directory\n")
    assert run(box, "./text").status == 126
    assert run(box, "echo", "a\0b").status == 126


@every_kind
def test_the_host_and_runs_share_root_and_scratch(make_box, tmp_path):
    box = make_box(root=tmp_path / "é [a, b] ${c}")
    for text in ("one", "two"):
        (box.profile.root / "in").write_text(text)
        run(box, "sh", "-c", 'cp in out; cat in >> "$0"', box.profile.scratch / "log")
        assert (box.profile.root / "out").read_text() == text
    assert (box.profile.scratch / "log").read_text() == "onetwo"


@every_kind
def test_the_host_may_replace_the_root(box, write):
    run(box, "true")
    shutil.rmtree(box.profile.root)
    write("root/file", "new")
    assert run(box, "cat", "file").output == "new"


@every_kind
def test_only_named_variables_reach_a_run(make_box, monkeypatch):
    for name in ("SOME_API_KEY", "PYTHONDONTWRITEBYTECODE", "HTTPS_PROXY", "TZ"):
        monkeypatch.setenv(name, "host")
    box = make_box(env={"A": "profile", "B": "profile"})
    env = dict(line.split("=", 1) for line in run(box, "env", env={"B": "run"}).stdout.splitlines())
    assert [name for name in env if env[name] == "host"] == ["TZ"]
    assert (env["A"], env["B"], env["PYTHONHASHSEED"]) == ("profile", "run", "0")
    assert (env["HOME"] == os.environ["HOME"]) == (box.kind == "none")


@every_kind
def test_with_the_network_come_routes_and_certificates_but_no_password(make_box, monkeypatch, write):
    monkeypatch.setenv("https_proxy", "http://proxy.invalid")
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:password@index.invalid")
    monkeypatch.setenv("SSL_CERT_FILE", str(write("ca.pem", "authority")))
    script = 'echo "$https_proxy [$PIP_INDEX_URL]"; cat "$SSL_CERT_FILE"'
    assert run(make_box(network=True), "sh", "-c", script).output == "http://proxy.invalid []\nauthority"


@every_kind
def test_temporary_files_last_for_one_run_whatever_their_shape(box):
    litter = """
        import os
        print(os.environ["TMPDIR"])
        os.chdir(os.environ["TMPDIR"])
        os.symlink(os.environ["PWD"], "link")
        for _ in range(1200):
            os.mkdir("deep")
            os.chdir("deep")
        for folder in (".", os.environ["TMPDIR"], os.path.dirname(os.environ["TMPDIR"])):
            os.chmod(folder, 0)
    """
    finished = run_code(box, litter)
    assert (finished.status, finished.output) == (0, "/tmp/evo-box/tmp\n")
    assert run(box, "sh", "-c", 'ls -A "$TMPDIR"; ls *.py').output == "program0.py\n"
    asyncio.run(box.close())
    assert not Path(finished.stdout.strip()).parent.exists()


@every_kind
@pytest.mark.parametrize(("sleep", "timeout", "exceeded"), [(0, 60, None), (60, 1, "time")])
def test_nothing_outlives_a_run(box, marker, sleep, timeout, exceeded):
    assert run_code(box, DAEMON, marker, sleep, timeout=timeout).exceeded == exceeded
    assert not alive(marker)
    assert run(box, "true").status == 0


@every_kind
def test_cancelling_ends_the_run_and_leaves_the_box_usable(box, marker):
    async def cancel():
        running = asyncio.create_task(box.run([sys.executable, "-c", DAEMON, marker, "60"], timeout=60))
        assert await asyncio.to_thread(eventually, (box.profile.root / "started").exists)
        with pytest.raises(RuntimeError, match="one run at a time"):
            await box.run(["true"], timeout=60)
        running.cancel()
        await asyncio.wait([running])

    asyncio.run(cancel())
    assert not alive(marker)
    assert run(box, "echo", "again").output == "again\n"


@every_kind
def test_nothing_outlives_a_killed_evo(kind, marker, tmp_path, write):
    write("root/daemon.py", DAEMON)
    (tmp_path / "temp").mkdir()
    host = f"""if True:
        import asyncio, pathlib, evo.sandbox as sandbox
        root = pathlib.Path({str(tmp_path / "root")!r})
        box = sandbox.Box({kind!r}, sandbox.Profile(root, root))
        asyncio.run(box.run_module("daemon", [{marker!r}, "60"], timeout=60))
    """
    with subprocess.Popen(
        [sys.executable, "-c", host], env={**os.environ, "TMPDIR": tmp_path / "temp"}
    ) as evo:
        started = eventually(lambda: alive(f"{marker}-daemon"))
        evo.kill()
    assert started
    assert eventually(lambda: not alive(marker) and not any((tmp_path / "temp").iterdir()))


@every_kind
def test_an_interpreter_that_cannot_start_is_our_failure(make_box, tmp_path):
    with pytest.raises(MachineryError, match=r"no-python.*No such file"):
        run(make_box(python=tmp_path / "no-python"), "true")


@pytest.mark.parametrize("kind", ["none"])
def test_a_server_that_died_is_our_failure_and_is_replaced(box, marker):
    with pytest.raises(MachineryError, match="killed"):
        run_code(box, f"{DAEMON}\nos.kill(os.getppid(), 9)", marker, 0)
    assert not alive(marker)
    assert run(box, "true").status == 0


@confining_kinds
def test_a_run_cannot_disturb_its_parent(box):
    for attempt in (
        "os.kill(os.getppid(), signal.SIGKILL)",
        "os.kill(os.getppid(), signal.SIGSTOP)",
        "signal.pidfd_send_signal(os.pidfd_open(os.getppid()), signal.SIGKILL)",
        "import fcntl; fcntl.fcntl(1, fcntl.F_SETOWN, os.getppid())",
        "import resource; resource.prlimit(os.getppid(), resource.RLIMIT_NOFILE, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, os.getppid(), 19)",
        "open(f'/proc/{os.getppid()}/mem', 'rb')",
        "os.readlink(f'/proc/{os.getppid()}/fd/0')",
    ):
        assert not succeeds(box, attempt), attempt
