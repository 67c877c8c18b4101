"""Projects with an evo.yaml, and the commands in this process."""

import json
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from evo.cli.arguments import make_parser
from evo.cli.project import doctor, init
from evo.experiment.composer import Composer
from evo.experiment.overrides import from_command_line
from evo.experiment.places import user_folder
from tests.tasks import write


def project(text):
    return write(Path.cwd(), {"evo.yaml": text}) / "evo.yaml"


def user(text):
    write(user_folder(), {"evo.yaml": text})


def config(*keys):
    return Composer([from_command_line(each) for each in keys]).single()


def track(*paths):
    """Make the working folder a repository that tracks `paths`."""
    subprocess.run(["git", "init", "-q"], check=True)
    if paths:
        subprocess.run(["git", "add", "-f", *paths], check=True)


def command(*words):
    return {"init": init, "doctor": doctor}[words[0]](make_parser().parse_args(words))


@contextmanager
def ollama(*names):
    """The `host:port` of a stand-in that lists `names` as Ollama does."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/api/tags" else 404)
            self.end_headers()
            self.wfile.write(json.dumps({"models": [{"name": each} for each in names]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
