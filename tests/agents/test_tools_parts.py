"""The file tools, the markers and fetch, each alone."""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from evo.agents.tools import markers
from evo.agents.tools.fetch import MAX_CHARACTERS, Fetcher
from evo.agents.tools.workspace import Workspace
from evo.core.candidate import Candidate
from evo.core.errors import RefusedEditError
from evo.core.model import Tool
from evo.repo import Editable, Snapshot, load_task
from tests.tasks import SHOP, task_folder

KEY = "-----BEGIN PRIVATE KEY-----\n" + ("A1" * 32 + "\n") * 3 + "-----END PRIVATE KEY-----\n"
FILES = SHOP | {
    "shop/dos.py": "\ufeffa = 1\r\nb = 2\r\n",
    "shop/pem.py": f'KEY = """{KEY}"""\nlast = 1\n',
    "shop/title.rst": "Shop\n=======\n<<<<<<< SEARCH\n",
    "shop/long.py": "".join(f"x{number} = 0\n" for number in range(500)),
    "shop/logo.png": "\0amount",
    "tests/secrets.json": '{"amount": "hunter2"}',
}


@pytest.fixture
def use(tmp_path):
    task = load_task(str(task_folder(tmp_path / "task", FILES, settings={"test": "pytest"})))
    snapshot = Snapshot(task.repo, tmp_path / "copy")
    workspace = Workspace(SimpleNamespace(editable=Editable(task, snapshot)), Candidate(snapshot), 1000)
    return lambda tool, *arguments: asyncio.run(getattr(workspace, tool)(*arguments))


def test_a_long_file_is_read_in_parts_that_say_where_they_end(use):
    head, *lines = use("read", "./shop/long.py", 3).text.split("\n")
    assert (head, lines[0]) == (f"shop/long.py (lines 3-{len(lines) + 2} of 500)", "x2 = 0")
    assert len(lines) < 200
    assert use("read", "shop/long.py", 2, 2).text.endswith("of 500)\nx1 = 0")


def test_secrets_are_neither_listed_nor_found_nor_read_in_part(use):
    assert "secrets.json" not in use("list_files").text
    assert use("search", "hunter2").text.startswith("No line")
    assert use("search", "A1A1").text.startswith("No line")
    assert "A1" not in use("read", "shop/pem.py", 2, 4).text
    assert use("search", "LAST =").text == "shop/pem.py:7: last = 1"


def test_a_search_is_plain_text_and_is_limited(use):
    assert use("search", "(x+)+$").text.startswith("No line")
    assert use("search", "= 0", "shop").text.count("\n") == 100
    assert "logo" not in use("search", "amount").text


@pytest.mark.parametrize(
    ("path", "old", "new", "text"),
    [
        ("shop/dos.py", "a = 1\nb = 2\n", "a = 1\nb = 3\n", "\ufeffa = 1\r\nb = 3\r\n"),
        ("shop/dos.py", "= 2", "= 3", "\ufeffa = 1\r\nb = 3\r\n"),
        ("shop/dos.py", "b = 2", "", "\ufeffa = 1\r\n"),
        ("shop/title.rst", "=======\n<<<<<<< SEARCH", ">>>>>>> REPLACE", "Shop\n>>>>>>> REPLACE\n"),
        ("shop/__init__.py", "", "x = 1", "x = 1\n"),
    ],
)
def test_an_edit_changes_what_it_names_and_keeps_the_other_bytes(use, path, old, new, text):
    assert use("edit", path, old, new).changes == {path: text}


def test_files_are_made_and_deleted_and_a_syntax_error_is_pointed_out(use):
    made = use("create", "shop/new/x.py", "def f(:")
    assert made.changes == {"shop/new/x.py": "def f(:\n"}
    assert "syntax error" in made.text
    assert use("delete", "shop/tax.py").changes == {"shop/tax.py": None}


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (("read", "../hidden/test.py"), "outside the repository"),
        (("read", "/shop/cart.py"), "outside the repository"),
        (("read", "tests/secrets.json"), "no file"),
        (("read", "cart.py"), "Did you mean shop/cart.py"),
        (("read", "shop/logo.png"), "binary"),
        (("read", "shop/cart.py", 99), "has 5 lines"),
        (("list_files", "sho"), "no file or folder"),
        (("edit", "tests/test_tax.py", "15", "5"), "may not be changed"),
        (("edit", "shop/cart.py", "amount", "sum"), "`old` is not in shop/cart.py"),
        (("edit", "shop/cart.py", "", "x"), "`old` is empty"),
        (("create", "conftest.py", ""), "may not be changed"),
        (("create", ".", ""), "may not be changed"),
        (("create", "shop/cart.py", ""), "exists"),
        (("create", "shop/cart.py/x", ""), "collides"),
        (("create", "a\0b", ""), "cannot be a file's name"),
        (("delete", "tests/test_tax.py"), "may not be changed"),
    ],
)
def test_a_wrong_call_is_refused_with_the_reason(use, call, said):
    with pytest.raises(RefusedEditError, match=said):
        use(*call)


TOOLS = [Tool("read", "", {"properties": {"path": {"type": "string"}, "start": {"type": "integer"}}})]
READ_A = [("read", {"path": "a"})]


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        ('So:\n```xml\n<call tool="read">\n<path>a</path>\n</call>\n```', READ_A),
        ("<CALL name='Read'> <Path>a</path>", READ_A),
        ("<call read>\r\n<path>\r\na\r\n</path>\r\n<call tool=test/>", [*READ_A, ("test", {})]),
        ('<tool_call>\n{"name": "read", "arguments": {"path": "a"}}\n</tool_call>', READ_A),
        ('<call tool="read">{"path": "a"}</call>', READ_A),
        ('<call tool="read">{"path": </call>', [("read", None)]),
        ("<call read><path>7</path><start>7</start>", [("read", {"path": "7", "start": 7})]),
        (
            "<call read><path>\n  <call x></call> &lt;\n</path>",
            [("read", {"path": "  <call x></call> &lt;"})],
        ),
        ("<think><call x></think><call read><path>a</path></call>\n<result>made up</result><call y>", READ_A),
        ("No <caller> here.", []),
    ],
)
def test_markers_are_read_as_models_write_them(reply, calls):
    kept, found = markers.read(reply, TOOLS)
    assert [(each.name, json.loads(each.arguments)) for each in found] == calls
    assert "made up" not in kept


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers))
        kind, _, rest = self.path[1:].partition("?")
        if kind == "slow":
            self.server.over.wait()
            return
        self.send_response({"go": 302, "loop": 302, "gone": 404}.get(kind, 200))
        for header in {
            "Location": rest or "/loop",
            "Content-Type": f"text/{kind}",
            "Set-Cookie": "a=b",
        }.items():
            self.send_header(*header)
        self.end_headers()
        html = "<script>x()</script><h1>Title</h1><p>a &lt; <b>b</b></p>"
        pages = {"html": html, "huge": "x" * (MAX_CHARACTERS + 1), "key": f"sk-{'a1' * 20}"}
        self.wfile.write(pages.get(kind, "0123456789" * 70).encode())

    def log_message(self, *_):
        pass


def _site():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Pages) as server:
        server.asked, server.over, server.host = [], threading.Event(), f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


listed, unlisted = pytest.fixture(_site, name="listed"), pytest.fixture(_site, name="unlisted")


def fetch(site, url, start=0, seconds=30):
    return asyncio.run(Fetcher((site.host,), 500, seconds).fetch(url, start)).text


def test_a_page_comes_as_text_and_no_credential_goes_out(listed, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password made-up")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert fetch(listed, f"http://{listed.host}/go?/html") == "Title\n\na < b"
    assert not any(headers["Authorization"] or headers["Cookie"] for _, headers in listed.asked)
    assert fetch(listed, f"http://{listed.host}/key") == "[secret]"


def test_a_long_page_is_read_in_parts(listed):
    assert fetch(listed, f"http://{listed.host}/plain").endswith("from start=450.]")
    assert fetch(listed, f"http://{listed.host}/plain", 450) == "0123456789" * 25


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("http://{other}/", "not among the hosts"),
        ("http://{host}/go?http://{other}/", "not among the hosts"),
        ("http://{host}@{other}/", "login"),
        ("http://{host}/go?ftp://{host}/", "Only http"),
        ("{host}/plain", "Only http|could not be fetched"),
        ("http://{host}/loop", "redirects more than"),
        ("http://{host}/gone", "answered 404"),
        ("http://{host}/huge", "over 2,000,000"),
        ("http://{host}/slow", "too long"),
    ],
)
def test_fetch_keeps_to_the_listed_hosts_and_to_its_limits(listed, unlisted, url, said):
    with pytest.raises(RefusedEditError, match=said):
        fetch(listed, url.format(host=listed.host, other=unlisted.host), seconds=0.1 if "slow" in url else 30)
    assert not unlisted.asked
