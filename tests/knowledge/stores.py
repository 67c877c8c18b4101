"""A real PostgreSQL, and a stand-in for a Qdrant server."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

PASSWORD = "made-up-for-this-test"


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))[-1:]
    initdb = shutil.which("initdb", path=os.environ.get("POSTGRES_BIN") or next(iter(debian), None))
    assert initdb, "Install PostgreSQL with pgvector, and set POSTGRES_BIN to the folder of its programs."
    return Path(initdb).parent


@contextmanager
def postgres():
    """The URL of a new server that listens on a Unix socket alone, and asks for `PASSWORD`."""
    programs, user = _programs(), "nobody" if os.getuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # A socket's path must be short.
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def call(program, *arguments):
            subprocess.run([programs / program, "-D", "data", *arguments], user=user, cwd=folder, check=True)

        call("initdb", "--no-sync", "--locale=C", "-U", "evo", "-A", "scram-sha-256", "--pwfile=password")
        call("pg_ctl", "start", "-l", "log", "-o", f"-k {folder} -p 5432 -c listen_addresses=''")
        try:
            yield f"postgresql://evo@/postgres?host={folder}&port=5432"
        finally:
            call("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def qdrant():
    """Qdrant's REST routes on loopback, over the client's own engine. `bodies` is all that it was sent."""
    from qdrant_client import QdrantClient

    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.engine, server.bodies = QdrantClient(":memory:"), []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        from pydantic_core import to_json

        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.bodies.append(body)
        if (key := self.headers.get("api-key")) == PASSWORD:
            status, answer = 200, {"result": self._result(json.loads(body or "{}")), "status": "ok"}
        else:
            status, answer = 401, {"status": {"error": f"Invalid key {key}"}}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(to_json(answer))

    do_PUT = do_POST = do_GET  # noqa: N815

    def _result(self, body):
        from qdrant_client import models

        engine, (_, _, name, *route) = self.server.engine, urlsplit(self.path).path.split("/")
        match self.command, *route:
            case "GET", "exists":
                return {"exists": engine.collection_exists(name)}
            case ("PUT",):
                return engine.create_collection(name, models.CreateCollection(**body).vectors)
            case "PUT", "points":
                return engine.upsert(name, models.PointsList(**body).points)
            case "POST", "points", "delete":
                return engine.delete(name, models.PointIdsList(**body))
            case "POST", "points", "scroll":
                points, offset = engine.scroll(name, limit=min(body["limit"], 50), offset=body.get("offset"))
                return {"points": points, "next_page_offset": offset}
            case "POST", "points", "query":
                assert body["params"]["exact"]
                return engine.query_points(name, models.QueryRequest(**body).query, limit=body["limit"])

    def log_message(self, *_):
        pass
