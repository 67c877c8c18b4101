"""The REST API, on a real server."""

import gc
import json
import shutil
import socket
import subprocess
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest

from evo.core.candidate import digest
from evo.core.errors import InputError
from evo.experiment.inbox import Inbox
from evo.journal import FILE_NAME, Journal, read
from evo.journal.records import Answer, Call, Ending, Question
from evo.journal.team import history
from evo.serve.service import RunRequest, Service, updates
from evo.serve.service.catalogue import id_of
from evo.serve.web import WebServer
from tests.analysis.made_up import make_run, make_study
from tests.branches.repos import git
from tests.serve.kit import eventually, shop
from tests.tasks import command, records

TOKEN = "a-token-of-some-length"


@contextmanager
def serving():
    with closing(Service(Path("runs"), Path.cwd())) as service:
        server = WebServer(service, TOKEN, 0)
        (thread := threading.Thread(target=server.run)).start()
        options = {"headers": {"authorization": f"Bearer {TOKEN}"}, "timeout": 120, "trust_env": False}
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{server.port}/api", **options) as client:
                yield client
        finally:
            server.stop()
            thread.join()


@pytest.fixture
def api():
    with serving() as client:
        yield client


def events(api, run, **options):
    lines = api.get(f"/runs/{run}/events?candidates=true", **options).text.splitlines()
    return [json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: ")]


def when(api, run, status):
    return eventually(lambda: (found := api.get(f"/runs/{run}").json())["status"] == status and found)


def made(name, **options):
    return id_of(make_run(Path("runs", name), **options).resolve())


def test_only_the_token_on_loopback_and_from_no_other_site_gets_in(api):
    origin = str(api.base_url.copy_with(path="/")).rstrip("/")
    refusals = {
        401: [
            {"authorization": ""},
            {"authorization": f"Bearer {TOKEN}x"},
            {"authorization": b"Bearer \xe9"},
        ],
        403: [
            *({"host": host} for host in ("example.org", "localhost.example.org", "127.0.0.1@example.org")),
            *({"origin": other} for other in ("http://example.org", "http://127.0.0.1:1", "null")),
        ],
    }
    for status, all_headers in refusals.items():
        for headers in all_headers:
            for url in (f"{origin}/", "/runs", "/openapi.json", f"{origin}/assets/%2e%2e/app.py"):
                assert api.get(url, headers=headers).status_code in (status, 404 if "assets" in url else 0)
            assert api.post("/runs", json={}, headers=headers).status_code == status
    page = api.get(f"{origin}/?token={TOKEN}", headers={"authorization": "", "origin": origin})
    assert "<title>evo</title>" in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert api.get("/runs", headers={"host": "localhost:9"}).status_code == 200  # As through a tunnel.
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"strategy": "os.system"}, "strategy: String should match"),
        ({"models": "../../x"}, "models: String should match"),
        ({"strategy._target_": "os.system"}, "Extra inputs"),
        ({"test": "touch x"}, "Extra inputs"),
        ({"out": "/tmp"}, "Extra inputs"),
        ({"task": ".."}, "is outside"),
        ({"task": "/etc"}, "is outside"),
        ({"task": "link"}, "is outside"),
        ({"task": "~/etc"}, "is no folder"),
        ({"task": "x" * 999}, "is no folder"),
        ({"budget": {"usd": -1}}, "budget.usd"),
        ({"goal": "x" * 100_001}, "at most 100000"),
    ],
)
def test_a_request_names_no_class_command_or_outside_path(request_, words):
    Path("link").symlink_to(Path.cwd().parent)
    with pytest.raises((InputError, ValueError), match=words.replace(": ", r"\s+")):
        RunRequest(**request_).overrides([], Path.cwd())


def test_a_goal_stays_text_and_another_preset_drops_the_servers_keys_beneath_it():
    usual = ["models=endpoint", "models.api_base=x", "seed=1"]
    assert RunRequest(models="endpoint").overrides(usual, Path.cwd()) == usual
    given = RunRequest(models="offline", goal="a,b ${oc.env:HOME}").overrides(usual, Path.cwd())
    assert given == ["seed=1", "models=offline", r"goal='a,b \${oc.env:HOME}'"]


def test_errors_have_a_status_and_one_message(api):
    assert api.get("/runs/nothing").status_code == api.get("/runs/nothing/events").status_code == 404
    assert api.post("/runs", json={"seed": "x"}).json()["detail"].startswith("seed: Input should be")
    assert api.post("/runs", content=b"x" * 2_000_001).status_code == 413
    refused = api.post("/runs", json={"strategy": "evolv"})
    assert (refused.status_code, refused.json()["detail"]) == (
        400,
        "strategy cannot be 'evolv'. Did you mean 'evolve'?",
    )
    described = api.get("/openapi.json").json()
    assert described["paths"]["/api/runs"]["post"]["operationId"] == "start_run"
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        WebServer(Service(Path(), Path()), TOKEN, taken.getsockname()[1])


def test_the_list_tells_how_each_run_stands_and_a_damaged_one_spoils_no_other(api):
    for name, stop in {"done": None, "down": "error", "killed": "killed", "live": "killed"}.items():
        made(name, stop=stop)
    made("odd", task="caf\udce9")
    made("damaged")
    with Path("runs/damaged", FILE_NAME).open("a") as file:
        file.write("{\n")
    with closing(Journal(Path("runs/live"))):
        rows = {each["name"]: each for each in api.get("/runs").json()["runs"]}
    expected = {"done": "finished", "down": "failed", "killed": "stopped", "live": "running"}
    assert {name: each["status"] for name, each in rows.items()} == expected | {
        "odd": "finished",
        "damaged": "failed",
    }
    assert (rows["killed"]["tests_passed"], rows["killed"]["usd"], rows["odd"]["task"]) == (2, 0.02, "caf?")
    assert "is damaged" in events(api, rows["damaged"]["id"])[-1]["run"]["error"]


def test_a_stream_goes_on_from_any_of_its_cursors_but_not_in_another_run(api, monkeypatch):
    monkeypatch.setattr(updates, "BATCH", 3)
    run = made("one", steps="flxrfffp")
    api.get("/runs")  # So that each stream has the run's figures from its first update on.
    whole = events(api, run)
    assert [each["index"] for update in whole for each in update["proposals"]] == list(range(8))
    assert [each["fresh"] for each in whole] == [True, False, False, False]
    assert [(each["stage"], each["stopped"]) for each in whole[-1]["run"]["funnel"]] == [
        *[("apply", 1), ("repeat", 1), ("lint", 1), ("tests", 0)]
    ]
    assert events(api, run, headers={"last-event-id": whole[1]["cursor"]}) == whole[2:]

    journal = Path("runs/one", FILE_NAME)
    journal.write_text(journal.read_text().replace('"key":""', '"key":"other"', 1))
    assert events(api, run, headers={"last-event-id": whole[1]["cursor"]})[0]["fresh"]


@pytest.mark.parametrize("damage", [('"index":1,', '"index":1'), ('"operator":', '"other":')])
def test_a_stream_of_a_damaged_journal_ends_by_saying_so(api, damage):
    run, journal = made("one", steps="fff"), Path("runs/one", FILE_NAME)
    journal.write_text(journal.read_text().replace(*damage, 1))
    assert events(api, run)[-1]["run"]["status"] == "failed"
    assert api.get(f"/runs/{run}/candidates/0").status_code in (200, 400)


def test_a_deleted_run_is_gone_also_from_its_open_stream_and_from_memory(api):
    run, service = made("one", stop="killed"), Service(Path("runs"), Path.cwd())
    kept = weakref.ref(service.catalogue.digest(Path("runs/one").resolve()))
    with closing(Journal(Path("runs/one"))), api.stream("GET", f"/runs/{run}/events") as stream:
        lines = stream.iter_lines()
        next(line for line in lines if '"running"' in line)
        shutil.rmtree("runs/one")
        list(lines)  # It ends in order, and is not cut off by a crash.
    for part in ("", "/events", "/talk", "/finalists"):
        assert "is gone" in api.get(f"/runs/{run}{part}").json()["detail"]
    service.runs()
    gc.collect()
    assert kept() is None


def test_a_run_that_ends_while_the_list_is_made_is_not_shown_as_stopped(monkeypatch):
    made("one")
    journal, service = Path("runs/one", FILE_NAME), Service(Path("runs"), Path.cwd())
    whole = journal.read_text()
    journal.write_text("".join(whole.splitlines(keepends=True)[:-1]))
    scan = service.catalogue.scan
    monkeypatch.setattr(service.catalogue, "scan", lambda: (scan(), journal.write_text(whole))[0])
    assert [each.status for each in service.runs().runs] == ["finished"]


def test_of_two_answers_at_once_one_is_refused(api):
    run, question = made("one", stop="killed"), Question("Which?")
    with closing(Journal(Path("runs/one"))) as journal:
        journal.append("question/0", digest(question), question)

    def answer(text):
        return api.post(f"/runs/{run}/answer", json={"key": digest(question), "text": text}).status_code

    with ThreadPoolExecutor(8) as pool:
        statuses = dict(zip("abcdefgh", pool.map(answer, "abcdefgh"), strict=True))
    assert sorted(statuses.values()) == [200] + [400] * 7
    assert statuses[Inbox(Path("runs/one")).peek(digest(question))] == 200


def test_a_failure_that_no_journal_has_is_shown_until_the_run_goes_on():
    run, folder = made("one"), Path("runs/one").resolve()
    with closing(Service(Path("runs"), Path.cwd())) as service:
        Path("late.py").write_text(
            "from evo.core.errors import InputError\n"
            "def refuse(worker, folder):\n"
            "    worker.tell(folder=folder)\n"
            "    raise InputError('Its venv is gone.')\n"
        )
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", str(Path.cwd()), prepend=":")
            service.launcher.launch("late:refuse", Path.cwd(), folder=str(folder))
        eventually(lambda: not service.run(run).is_live)
        assert (service.run(run).status, service.run(run).error) == ("failed", "Its venv is gone.")
        assert service.runs().runs[0].status == "failed"
        with closing(Journal(folder)) as journal:
            journal.append("question/0", "", Question("Which?"))
        assert (service.run(run).status, service.run(run).error) == ("stopped", None)


def test_a_candidate_has_its_own_calls_and_verdict(api):
    run = made("one", steps="fl" + "f" * 10)
    found = api.get(f"/runs/{run}/candidates/1").json()
    assert (found["reason"], found["tests"]["stage"], len(found["exchanges"])) == (
        "Unused import.",
        "lint",
        1,
    )
    assert api.get(f"/runs/{run}/candidates/12").status_code == 404


def test_a_patch_that_is_a_link_out_of_the_run_is_not_served(api):
    run = made("one")
    assert api.get(f"/runs/{run}/patch").text == "patch of a\n"
    Path("secret").write_text("Mine.")
    Path("runs/one/best.patch").unlink()
    Path("runs/one/best.patch").symlink_to(Path("secret").resolve())
    for part in ("patch", "finalists"):
        assert "leads out of" in api.get(f"/runs/{run}/{part}").json()["detail"]


def test_a_sweep_is_compared_by_its_folders_id(api):
    make_study("runs/sweep", {"a": "11", "b": "10"})
    make_study("runs/sweep", {"a": "00", "b": "01"}, "rex", price=None)
    made("apart", strategy="refine")
    found = api.get("/comparison", params={"id": id_of(Path("runs/sweep").resolve())}).json()
    assert [row[2] for row in found["sections"][1]["tables"][0]["cells"]] == ["3/4", "1/4"]
    assert [each["y"][-1] for each in found["solve_rate"]["candidates"]] == [0.75, 0.25]
    assert [each["y"][-1] for each in found["best"]["usd"]] == [0.875]  # What rex costs is not known.


def test_a_run_that_is_refused_late_says_why(api):
    shop(test="pytest -q tests/test_cart.py::test_empty")
    run = api.post("/runs", json={}).json()["id"]
    assert "fails" in events(api, run)[-1]["run"]["error"]
    assert not list(Path("runs").iterdir())


def test_a_run_at_a_terminal_is_answered_and_stopped_here_and_then_resumed_to_a_branch():
    shop(strategy="team")
    with serving() as api, subprocess.Popen(command("run"), stdin=subprocess.PIPE) as terminal:
        run = eventually(lambda: api.get("/runs").json()["runs"])[0]["id"]
        first = when(api, run, "waiting")["question"]
        answer = {"key": first["key"], "decision": "approve", "text": "Neat."}
        for wrong in ({"key": "0" * 16}, {"decision": None}, {"decision": "change", "text": " "}):
            assert api.post(f"/runs/{run}/answer", json=answer | wrong).status_code == 400
        assert api.post(f"/runs/{run}/answer", json=answer).json()["question"] is None
        assert when(api, run, "waiting")["question"]["ticket"] == "T2"
        terminal.stdin.write(b"Say what it returns.\n")  # The terminal is still heard.
        terminal.stdin.flush()
        eventually(lambda: "attempt 2" in str(api.get(f"/runs/{run}").json()["question"]))
        api.post(f"/runs/{run}/stop")
        assert terminal.wait() == 1

    with serving() as api:  # An answer waits for the run, and for another server.
        stopped = when(api, run, "stopped")
        api.post(f"/runs/{run}/answer", json={"key": stopped["question"]["key"], "decision": "approve"})
        assert api.post(f"/runs/{run}/resume").json()["status"] == "running"
        assert events(api, run)[-1]["run"]["accepted"]
        assert api.post(f"/runs/{run}/finalists/1/pick").status_code == 204
        assert "# Gross." in git("diff", "main", api.post(f"/runs/{run}/apply").json()["branch"])
    folder = Path(stopped["folder"])
    assert [each.text for each in records(folder, Answer)] == [
        "approve: Neat.",
        "Say what it returns.",
        "approve: ",
    ]
    assert "Approved. Neat." in [each.note for each in history(folder)]
    assert len(records(folder, Call)) == 7
    assert not (folder / "inbox").exists()


def test_a_server_tells_its_runs_warnings_and_stops_them_when_it_ends():
    shop(strategy="team")
    with serving() as api:
        run = when(api, api.post("/runs", json={"goal": "Add up."}).json()["id"], "waiting")
        time.sleep(1)
    assert "What fails already is taken to show the goal" in run["warnings"][0]
    folder = Path(run["folder"])
    assert [each.stop_reason for each in records(folder, Ending)] == ["interrupted"]
    (asked,), (ended,) = read(folder, Question), read(folder, Ending)
    assert ended.seconds - asked.seconds < 1  # Waiting for a person is no running time.
