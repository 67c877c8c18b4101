"""Downloads, against a stand-in for the Hub. Its client reads the address on import, hence the processes."""

import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from tests.models.asking import python

GGUF = ("m-Q4_K_M.gguf", "m-q8_0.gguf", "mmproj-F16.gguf", "m-BF16.gguf", "README.md")
SPLIT = ("Q6_K/m-Q6_K-00001-of-00002.gguf", "Q6_K/m-Q6_K-00002-of-00002.gguf")
REPOSITORIES = {
    "owner/m-GGUF": {file: file for file in GGUF + SPLIT},
    "owner/empty": {"README.md": ""},
    "owner/other": {
        "config.json": '{"model_type": "qwen2"}',
        "tokenizer.json": "{}",
        "tokenizer_config.json": "{}",
        "model.safetensors": "weights",
    },
}
LOCATE = """
import sys
from evo.core.errors import InputError
from evo.models.weights import locate

for name in sys.argv[1:]:
    try:
        print(locate(name).read_text())
    except InputError as error:
        print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = urlsplit(self.path).path
        served = {}
        for repo, files in REPOSITORIES.items():
            tree = [{"type": "file", "path": file, "size": len(files[file]), "oid": "0"} for file in files]
            served[f"/api/models/{repo}/tree/main"] = json.dumps(tree)
            for revision in ("main", "a" * 40):
                served |= {f"/{repo}/resolve/{revision}/{file}": text for file, text in files.items()}
        body = served.get(path, "").encode()
        self.send_response(200 if path in served else 404)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        if "/resolve/" in self.path:
            self.server.downloads.append(self.path.split("/", 5)[-1])
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    def locate(*names, **variables):
        folders = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME")}
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_TOKEN": "", **folders}
        return python(LOCATE, *names, cwd=tmp_path, **settings | variables).stdout.splitlines()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server, contextlib.ExitStack() as stack:
        server.downloads, server.locate = [], locate
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        yield server


def test_only_the_named_file_is_downloaded_and_then_it_works_offline(hub):
    names = [f"owner/m-GGUF{choice}" for choice in ("", ":Q8_0", "/m-BF16.gguf", ":q6_k")]
    files = ["m-Q4_K_M.gguf", "m-q8_0.gguf", "m-BF16.gguf", SPLIT[0]]
    assert hub.locate(*names) == files
    assert hub.downloads == [*files, SPLIT[1]]
    *found, missing = hub.locate(*names, "owner/empty", HF_HUB_OFFLINE="1")
    assert found == files
    assert missing.startswith("Cannot fetch owner/empty")


def test_a_file_is_used_where_it_is_and_a_wrong_name_says_what_is_wrong(hub, tmp_path):
    (tmp_path / "my model.gguf").write_text("mine")
    wrong = {
        "models/missing.gguf": "There is no file models/missing.gguf",
        "~no-such-user/m.gguf": "There is no file ~no-such-user/m.gguf",
        "smollm": "There is no file smollm",
        "owner/unknown": "does not offer the repository owner/unknown",
        "owner/m-GGUF:F16": "has no F16. Did you mean 'owner/m-GGUF/",
        "owner/empty": "holds no GGUF model",
    }
    found, *messages = hub.locate("my model.gguf", *wrong)
    assert found == "mine"
    for message, expected in zip(messages, wrong.values(), strict=True):
        assert expected in message
    assert not hub.downloads


@pytest.mark.external
def test_another_architecture_is_refused_before_its_weights_are_downloaded(hub):
    architecture, quantisation = hub.locate("owner/other", "owner/other:Q9")
    assert "differs in its architecture" in architecture
    assert "cannot quantise" in quantisation
    assert "model.safetensors" not in hub.downloads
