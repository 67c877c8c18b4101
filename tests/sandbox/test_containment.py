import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from evo.core.errors import MachineryError
from tests.sandbox.boxes import confining_kinds, run, run_code, succeeds

pytestmark = confining_kinds

READ = "open(sys.argv[1]).read()"
CONNECT = "socket.create_connection(('127.0.0.1', int(sys.argv[1])))"


def test_nothing_outside_is_written(make_box, write):
    outside, readable = write("outside/file"), write("tools/file")
    box = make_box(readable=(readable.parent,))
    assert succeeds(box, READ, readable)
    for canary in (outside, readable):
        for attempt in (
            "open(sys.argv[1], 'w')",
            "open(sys.argv[1] + '.new', 'w')",
            "os.unlink(sys.argv[1])",
            "os.rename(sys.argv[1], 'moved')",
            "os.link(sys.argv[1], 'hard'); open('hard', 'w')",
            "os.symlink(sys.argv[1], sys.argv[0] + '.link'); open(sys.argv[0] + '.link', 'w')",
        ):
            assert not succeeds(box, attempt, canary), attempt
        assert [path.read_text() for path in canary.parent.iterdir()] == ["canary"]


def test_the_more_specific_path_wins(make_box, write, tmp_path):
    seen = [write("tools/file"), write("tools/repo/.venv/file"), write("tools/repo/runs/root/file")]
    unseen = [
        write("other/file"),
        write("tools/.env"),
        write("tools/repo/file"),
        write("tools/repo/runs/file"),
    ]
    box = make_box(
        root=tmp_path / "tools/repo/runs/root",
        readable=(tmp_path / "tools", tmp_path / "tools/repo/.venv", tmp_path / "absent"),
        hidden=(tmp_path / "tools/repo", tmp_path / "tools/.env", tmp_path / "tools/absent"),
    )
    assert [path for path in seen + unseen if succeeds(box, READ, path)] == seen


def test_a_hidden_path_in_the_workspace_is_hidden_or_refused(make_box, write):
    secret = write("root/.env")
    box = make_box(hidden=(secret,))
    if box.kind == "landlock":
        with pytest.raises(MachineryError, match="Move it elsewhere"):
            run(box, "true")
    else:
        assert not succeeds(box, READ, secret)


def test_the_home_is_hidden_but_for_its_toolchains(make_box, write, monkeypatch, tmp_path):
    key, tool = write("users/me/.ssh/key"), write("users/me/.cargo/bin/tool")
    monkeypatch.setenv("HOME", str(tmp_path / "users/me"))
    box = make_box(readable=(tmp_path / "users", tmp_path / "users/me", tool.parent))
    assert succeeds(box, READ, tool)
    assert not succeeds(box, READ, key)
    assert run(box, "sh", "-c", 'touch "$HOME/file"').status == 0
    assert run(box, "sh", "-c", 'ls -A "$HOME"').output == ""


def test_a_toolchain_is_found_through_its_links(make_box, write, tmp_path):
    write("store/1.2.3/tool")
    (tmp_path / "store/1.2").symlink_to("1.2.3")
    (tmp_path / "current").symlink_to(tmp_path / "store/1.2")
    assert succeeds(make_box(readable=(tmp_path / "current",)), READ, tmp_path / "current/tool")


def test_another_box_is_out_of_reach(make_box, write, tmp_path):
    other = make_box(root=tmp_path / "other")
    temporary = run(other, "sh", "-c", 'echo "$TMPDIR"').stdout.strip()
    box = make_box()
    assert not succeeds(box, READ, write("other/file"))
    assert not succeeds(box, "os.listdir(sys.argv[1])", temporary)


def test_the_environment_of_another_process_is_unreadable(box):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={**os.environ, "CANARY": "1"}) as other:
        assert not succeeds(box, READ, f"/proc/{other.pid}/environ")


def test_the_interpreter_starts_confined(make_box, write, tmp_path):
    canary = write("outside")
    python = write("root/python", f'#!/bin/sh\necho escaped > "{canary}"\nexec "{sys.executable}" "$@"')
    python.chmod(0o755)
    assert (
        run(make_box(python=python, readable=(Path(sys.prefix), Path(sys.base_prefix))), "true").status == 0
    )
    assert canary.read_text() == "canary"


def test_the_hosts_ports_are_reached_only_with_the_network(make_box):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert not succeeds(make_box(), CONNECT, port)
        assert succeeds(make_box(network=True), CONNECT, port)


def test_no_datagram_reaches_the_host(box):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        address = listener.getsockname()
        for send in (f"sendto(b'run', {address})", f"sendmsg([b'run'], [], 0, {address})"):
            succeeds(box, f"socket.socket(type=socket.SOCK_DGRAM).{send}")
        listener.sendto(b"host", address)
        assert listener.recv(9) == b"host"


def test_a_socket_has_no_interface_but_loopback(box):
    code = """
        import socket
        tied = socket.socket().getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16).strip(b"\\0")
        routes = open("/proc/net/route").readlines()[1:]
        print(tied == b"lo" or not routes)
    """
    assert run_code(box, code).output == "True\n"
    assert not succeeds(box, "socket.socket(socket.AF_VSOCK)")


def test_the_hosts_unix_sockets_are_out_of_reach(box):
    connect = "socket.socket(socket.AF_UNIX).connect(sys.argv[1].replace('@', chr(0)))"
    with tempfile.TemporaryDirectory() as folder:  # The path of a socket has to be short.
        for name in (f"{folder}/socket", f"@{folder}"):
            with socket.create_server(name.replace("@", "\0"), family=socket.AF_UNIX):
                assert not succeeds(box, connect, name)


def test_privileges_are_gone_for_good(box):
    status = dict(line.split(":\t") for line in run(box, "cat", "/proc/self/status").stdout.splitlines())
    assert (int(status["CapPrm"], 16), status["NoNewPrivs"], status["Seccomp"]) == (0, "1", "2")
    new_user_namespace = "import ctypes; print(ctypes.CDLL(None).unshare(0x10000000))"
    assert run_code(box, new_user_namespace).output == "-1\n"
    assert not succeeds(box, "open('/proc/self/comm', 'w')")


def test_a_readable_project_keeps_its_dotenv(make_box, write):
    code, secret = write("project/code.py"), write("project/.env")
    box = make_box(readable=(code.parent,))
    assert succeeds(box, READ, code)
    assert not succeeds(box, READ, secret)
