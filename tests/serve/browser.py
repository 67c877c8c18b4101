"""Headless Chromium, and `evo ui` as a process of its own."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.tasks import command


@contextmanager
def chromium():
    """The one in CHROMIUM or on the PATH. It can look up no name, so it reaches nothing but loopback."""
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "Install chromium, or name it in CHROMIUM."
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[offline, "--disable-quic"])


@contextmanager
def ui(*arguments, env=None):
    """The address that `evo ui` prints."""
    options = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | (env or {})}
    with subprocess.Popen(command("ui", *arguments), **options) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()
