import os
import shutil
from pathlib import Path

import pytest

from tests.sandbox.boxes import every_kind, run, run_module

pytestmark = every_kind

SUITE = """
import asyncio, getpass, http.server, multiprocessing, os, pty, pwd, shutil, socket, sqlite3
import subprocess, sys, tempfile, threading, urllib.request
import pytest

def test_temporary_files(tmp_path):
    (tmp_path / "a").mkdir()
    sqlite3.connect(tmp_path / "a/db").execute("create table t (x)")
    (tmp_path / "a/db").rename(tmp_path / "db")
    shutil.move(tmp_path / "db", "db")

@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map(abs, [-1]) == [1]

def test_terminals():
    ours, theirs = pty.openpty()
    subprocess.run(["echo", "hi"], stdout=theirs)
    assert os.read(ours, 2) == b"hi"

def test_a_web_server():
    server = http.server.HTTPServer(("localhost", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.handle_request).start()
    assert urllib.request.urlopen(f"http://localhost:{server.server_port}/test_suite.py").status == 200

def test_datagrams():
    receiver = socket.socket(type=socket.SOCK_DGRAM)
    receiver.bind(("127.0.0.1", 0))
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"hi", receiver.getsockname())
    assert receiver.recv(2) == b"hi"

def test_unix_sockets():
    for name in ["relative", tempfile.mktemp(), *[f"\\0{tempfile.mktemp()}"] * (sys.platform == "linux")]:
        with socket.create_server(name, family=socket.AF_UNIX):
            socket.socket(socket.AF_UNIX).connect(name)

def test_signals_to_children():
    async def stop():
        child = await asyncio.create_subprocess_exec("sleep", "30")
        child.terminate()
        return await child.wait()
    assert asyncio.run(stop()) == -15

def test_the_user_and_the_devices():
    assert getpass.getuser() and pwd.getpwuid(os.getuid())
    assert subprocess.getoutput("head -c 9 /dev/urandom > /dev/null && echo hi > /dev/stdout") == "hi"

def test_git():
    assert subprocess.run(["git", "init", "repository"]).returncode == 0
"""


def test_a_python_suite_passes(make_box, write):
    write("root/test_suite.py", SUITE)
    box = make_box(preload=["pytest"], env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    finished = run_module(box, "pytest", "-q")
    assert "11 passed" in finished.stdout, finished.output


@pytest.mark.external
def test_a_node_suite_passes(make_box, write):
    test = """
        const server = require("http").createServer((_, reply) => reply.end("hi"));
        require("node:test")("serves", async () => {
            await new Promise((listening) => server.listen(0, listening));
            const reply = await fetch(`http://localhost:${server.address().port}`);
            require("assert").equal(await reply.text(), "hi");
            server.close();
            server.closeAllConnections();
        });
    """
    write("root/serve.test.js", test)
    node = Path(shutil.which("node"))
    finished = run(make_box(readable=(node,)), node, "--test", "--test-reporter=tap")
    assert "# pass 1" in finished.stdout, finished.output


@pytest.mark.external
def test_a_cargo_suite_passes(make_box, write):
    write("root/Cargo.toml", '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"')
    write("root/src/lib.rs", "#[test] fn adds() { assert_eq!(1 + 1, 2); }")
    rustup = Path(os.environ.get("RUSTUP_HOME", Path.home() / ".rustup"))
    box = make_box(readable=(rustup, Path(shutil.which("cargo")).parent), env={"RUSTUP_HOME": str(rustup)})
    finished = run(box, "cargo", "test", "--offline")
    assert "1 passed" in finished.stdout, finished.output
