"""Teams that stay, with a real server in the background and real workers."""

import stat
import threading
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx
import psutil
import pytest

from evo import journal
from evo.cli.main import main
from evo.core.errors import InputError
from evo.experiment.team_folder import TeamFolder
from evo.journal.records import Answer, Call
from evo.sandbox import discard
from evo.serve.teams import TeamService, Wish, presence
from evo.serve.teams.foreman import MAX_STARTS, Foreman
from evo.serve.teams.office import Office
from evo.serve.teams.work import KEPT_COPIES
from tests.branches.repos import git
from tests.serve.kit import eventually, shop
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, endpoint


def team(*words):
    return main(["team", *words])


def servers():
    """The teams' servers that this test has started."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] * ("evo.serve.teams.server" in child.cmdline())
    return found


def kill(server):
    server.kill()
    server.wait()


def api(path, body=None):
    address = urlsplit(presence.address())
    method, token = "GET" if body is None else "POST", parse_qs(address.query)["token"][0]
    url, headers = f"http://{address.netloc}/api{path}", {"authorization": token}
    return httpx.request(method, url, json=body, headers=headers, trust_env=False, timeout=120).json()


def job(status):
    """The first job, once it has this status."""
    return eventually(lambda: (found := api("/teams/core")["jobs"][-1])["status"] == status and found)


def asked(ticket):
    """The run, once it asks whether to merge `ticket`."""

    def look():
        run = api(f"/runs/{job('waiting')['run']}")
        return run["question"] and run["question"]["ticket"] == ticket and run

    return eventually(look)


def approve(run):
    api(f"/runs/{run['id']}/answer", {"key": run["question"]["key"], "decision": "approve"})


@pytest.fixture
def service():
    with closing(TeamService(Path("runs"), Path.cwd())) as made:
        yield made
    for office in Office.all():
        with suppress(InputError):
            office.order(at_work=False)
    for server in servers():
        server.terminate()
        server.wait()


def test_kills_and_stops_lose_no_job_or_approval_and_buy_nothing_twice(service, capsys):
    home = shop()
    assert team("start", "core") == 0
    assert f"{presence.address()}#/team/core" in capsys.readouterr().out
    assert stat.S_IMODE(presence.place(presence.ADDRESS).stat().st_mode) == 0o600
    (server,) = servers()
    assert server.children() == []

    # The server dies while an approval is open. The next one adopts the run.
    api("/teams/core/jobs", {"text": ""})
    api("/teams/core/jobs", {"text": "Later."})
    asked("T1")
    (worker,) = server.children()
    kill(server)
    team("status")
    said = capsys.readouterr().out
    assert "has lost its server" in said
    assert "Merge T1" in said
    presence.set_to_work(office := Office("core"), 0)
    (server,) = servers()
    run = asked("T1")
    assert [each["status"] for each in api("/teams/core")["jobs"]] == ["queued", "waiting"]
    assert api("/teams/core/jobs/2/cancel", {})["status"] == "cancelled"
    assert {"path": "shop/cart.py", "changed": True} in api(f"/runs/{run['id']}/files?ticket=T1")

    # The user works on. Both die before the worker has seen an approval.
    (home / "shop/cart.py").write_text("Rewritten.\n")
    git("commit", "-qam", "Go another way")
    worker.suspend()
    approve(run)
    kill(server)
    worker.kill()
    presence.set_to_work(office, 0)
    (server,) = servers()
    asked("T2")

    # The worker dies while an approval is open, and is replaced. A person's stop stands.
    (worker,) = server.children()
    worker.kill()
    eventually(lambda: office.job("1").card.starts == 3 and journal.is_held(office.job("1").run))
    api(f"/runs/{run['id']}/stop", {})
    job("stopped")
    assert Foreman(service, list).look() == []
    assert not office.job("1").is_live

    # The team's rest does not.
    api("/teams/core/jobs/1/retry", {})
    asked("T2")
    team("stop", "core")
    assert service.team("core").jobs[-1].status == "stopped"
    server.wait(120)
    presence.set_to_work(office, 0)
    approve(asked("T2"))
    done = job("finished")

    folder = office.job("1").run
    assert len(list(journal.read(folder, Call))) == 5, "A plan, two edits and two reviews."
    assert len(list(journal.read(folder, Answer))) == 2
    assert git("diff", "--name-only", "main~", done["branch"]).split() == ["shop/cart.py", "shop/tax.py"]
    assert git("status", "--porcelain", "--ignored").strip() == "?? evo.yaml"

    # As after a kill between the commit and the note of it.
    branches = git("for-each-ref")
    office.job("1").note(delivered=None, branch=None)
    assert job("finished") == done
    assert git("for-each-ref") == branches
    eventually(lambda: servers()[0].children() == [])


def test_two_repositories_are_worked_on_at_once_each_with_its_own_key(service, tmp_path, monkeypatch):
    office, homes, both = Office("core"), [tmp_path / "one/shop", tmp_path / "two/shop"], threading.Barrier(2)
    for home in homes:
        home.mkdir(parents=True)
        monkeypatch.chdir(home)
        shop()
        Path(".env").write_text(f"EVO_API_KEY=hush-{home.parent.name}\n")
    office.order(repos=tuple(map(str, homes)), at_work=True)
    for _ in range(KEPT_COPIES):
        (old := office.post("Old.", str(homes[0]))).note(delivered="")
        old.copy.mkdir()
    office.job("1").note(delivered=None, hold="stopped")
    (office.job("2").copy / ".venv").symlink_to(homes[0])
    desks = [office.job(service.wish("core", Wish(repo=str(home))).id) for home in homes]

    def answer(_):
        if len(model.requests) <= 2:
            both.wait(120)
        return f"{FIX_CART}{FIX_TAX}\nVerdict: approve"

    with StandIn(answer) as model:
        office.order(keys=(*endpoint(model), "strategy.approval=automatic"))
        Foreman(service, list).look()
        eventually(lambda: not any(each.is_live for each in desks))
    assert not both.broken
    keys = [each["authorization"] for each in model.headers]
    assert sorted(keys) == ["Bearer hush-one"] * 3 + ["Bearer hush-two"] * 3
    for home, desk in zip(homes, desks, strict=True):
        assert "+= price" in git("-C", home, "show", f"{desk.card.branch}:shop/cart.py")
    files = (each for each in office.folder.path.rglob("*") if each.is_file())
    assert [each for each in files if b"hush-" in each.read_bytes()] == []
    assert [each.id for each in office.jobs if not each.copy.exists()] == ["2"]

    discard(desks[0].run)
    assert service.job(desks[0]).status == "finished", "Or it would be bought again."


def test_a_job_whose_process_keeps_dying_waits_for_a_retry(service):
    (office := Office("core")).order(repos=(str(Path.cwd() / "gone"),), at_work=True)
    service.wish("core", Wish())
    for _ in range(MAX_STARTS + 2):
        Foreman(service, list).look()
    (failed,) = service.team("core").jobs
    assert (failed.status, office.job("1").card.starts) == ("failed", MAX_STARTS)
    assert "Cannot start a run" in failed.note
    assert service.retry("core", "1").status == "queued"


def test_a_team_without_a_language_model_is_refused_at_once(capsys):
    shop()
    assert team("start", "core", "models=offline") == 2
    assert "needs a language model" in capsys.readouterr().err
    assert (Office.all(), presence.address()) == ([], None)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("add", "../up"), "cannot name a team"),
        (("add", "core", "goal=x"), "Leave out goal"),
        (("add", "core", "strategy=evolve"), "Leave out strategy"),
        (("add", "core", "nowhere"), "neither a folder"),
        (("add", "core", "goal=" + "x" * 300), "Leave out goal"),
        (("stop", "cor"), "Did you mean 'core'"),
        (("wish", "core", "x"), "Name one of the team's repositories: /a, /b"),
        (("wish", "core", "x" * 100_001), "at most 100000"),
        (("remove", "core", "/a", "window"), "has no window"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_bad_input_is_named_and_changes_nothing(words, said, capsys):
    (office := Office("core")).order(repos=("/a", "/b"))
    assert team(*words) == 2
    assert said in capsys.readouterr().err
    assert (office.orders.repos, office.jobs) == (("/a", "/b"), [])


def test_repositories_and_keys_can_be_removed():
    (office := Office("core")).order(repos=("/a", "/b"), keys=("seed=1", "+budget.usd=2"))
    assert team("remove", "Core", "/a", "budget.usd") == 0
    assert (office.orders.repos, office.orders.keys) == (("/b",), ("seed=1",))


def test_a_team_that_a_run_made_is_listed_and_damage_hides_nothing_else(service, capsys, caplog):
    TeamFolder("old").read([])
    (office := Office("core")).order(repos=("/a",))
    for text in ("One.", "Two."):
        service.wish("core", Wish(text=text))
    office.job("1").file.write_text("{")
    Office("newer").order()
    (TeamFolder("newer").path / "team.json").write_text('{"format": 2}')
    Office("amiss").order()
    (TeamFolder("amiss").path / "orders.json").write_text('{"key": ["budget.usd=1"]}')
    core, old = service.teams()
    service.teams()
    assert caplog.text.count("orders.json is damaged: key: ") == 1
    assert team("status") == 0
    assert "old is resting" in capsys.readouterr().out
    assert (old.name, old.repos, old.at_work) == ("old", [], False)
    assert [each.status for each in core.jobs] == ["queued", "failed"]
    assert "is damaged" in core.jobs[1].note
