import json
import os
import pty
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import evo as package
from evo.branches.runs import StoredRun
from evo.core.errors import InputError
from evo.journal import Journal
from evo.journal.records import Planned, Rating
from tests.branches.repos import FIX, commit, git, ran
from tests.tasks import command, write

OTHER = {"calc.py": ("a - b", "b + a")}
GH = """#!/bin/sh
printf '%s\\n' "$@" > "$0.arguments"
cat > "$0.body"
echo https://example.org/pull/1
"""


def test_a_pick_is_followed_and_leaves_the_result_as_it_was(repo, evo):
    run = ran(FIX, OTHER, also=[Rating("critic\x1b[2J", "c1", {"risk": 0.75})])
    result, best = StoredRun.at(run).result, (run / "best.patch").read_bytes()
    shown = evo("review")
    assert all(each in shown for each in ("Finalist 2 of 2", "model1", "risk 75%", "+    return b + a"))
    assert "\x1b" not in shown
    assert "from 1 to 2" in evo("review", "--pick", 0, status=2)
    evo("apply")
    evo("review", "--pick", 2)
    assert "Picked in review" in evo("apply")
    assert "b + a" in git("show", "evo/fix-calc:calc.py")
    assert (StoredRun.at(run).result, (run / "best.patch").read_bytes()) == (result, best)
    assert package.load(run).runs.status.tolist() == ["finished"]


def test_what_was_spent_is_taken_from_result_json_only_while_that_is_of_the_last_ending(repo):
    run = ran(FIX)
    stored = json.loads(StoredRun.at(run).result.to_json())
    StoredRun.at(run).pick(1)
    for later, tokens in ((0, 7), (1, 0)):
        spent = stored["spent"] | {"tokens": 7, "seconds": stored["spent"]["seconds"] + later}
        write(run, {"result.json": json.dumps(stored | {"spent": spent})})
        assert StoredRun.at(run).result.spent.tokens == tokens
    write(run, {"result.json": json.dumps(stored)})
    with closing(Journal(run)) as journal:
        journal.append("plan", "", Planned(None, "The run has been resumed."))
    with pytest.raises(InputError, match="has not ended"):
        StoredRun.at(run)


def test_at_a_terminal_an_edit_is_kept_and_is_not_what_a_pick_means(repo):
    run = ran(FIX, OTHER)
    ours, theirs = pty.openpty()
    env = os.environ | {"VISUAL": "sed -i 's/b + a/5/'"}
    os.write(ours, b"\ne\np\n")
    subprocess.run(command("review"), stdin=theirs, stdout=theirs, env=env, check=True)
    assert "untested" in os.read(ours, 2**16).decode()
    os.close(ours)
    os.close(theirs)
    assert "+    return 5" in (run / "edited-1.patch").read_text()
    assert "b + a" in git("show", f"{package.apply()}:calc.py")


@pytest.fixture
def gh(repo, tmp_path, monkeypatch):
    """A stand-in for gh, and a bare remote that has main."""
    write(tmp_path, {"bin/gh": GH})
    (tmp_path / "bin/gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    git("init", "-q", "--bare", tmp_path / "remote")
    git("remote", "add", "origin", tmp_path / "remote")
    git("push", "-q", "origin", "main")
    return lambda what: (tmp_path / f"bin/gh.{what}").read_text()


def pushed():
    return [row.split()[1] for row in git("ls-remote", "origin").splitlines()]


def test_pr_pushes_one_branch_and_keeps_what_models_wrote_in_fences(gh, evo):
    git("tag", "-am", "Private", "v1")
    git("config", "push.followTags", "true")
    rating = Rating("```\n@octocat", "c1", {"risk": 1.0})
    ran(FIX, OTHER, goal="--web for all", written={"test_wish.py": "pass\n"}, also=[rating])
    evo("review", "--pick", 2)
    evo("apply")
    assert pushed() == ["refs/heads/main"]
    assert evo("pr") == "https://example.org/pull/1\n"
    assert pushed() == ["refs/heads/evo/web-for-all", "refs/heads/main"]
    assert "b + a" in git("show", "origin/evo/web-for-all:calc.py")
    options = ["--head=evo/web-for-all", "--base=main", "--title=--web for all", "--body-file=-"]
    assert gh("arguments").splitlines() == ["pr", "create", *options]
    assert "model-written tests" in gh("body")
    assert "````\nwritten by model1\n```\n@octocat: risk 100%\n````" in gh("body")
    assert str(Path.cwd()) not in gh("body") + git("log", "evo/web-for-all")


def test_pr_publishes_no_private_commit_and_an_unsolved_patch_from_a_fork_is_a_draft(gh, evo, tmp_path):
    commit({"notes.txt": "private\n"})
    ran(FIX, solved=False)
    git("update-ref", "refs/remotes/backup/main", "main")
    assert "1 commit that origin does not have" in evo("pr", status=2)
    git("reset", "-q", "--hard", "HEAD^")
    assert "1 commit that origin does not have" in evo("pr", status=2)
    assert pushed() == ["refs/heads/main"]
    git("merge", "-q", "evo/fix-calc^")
    git("push", "-q", "origin", "main")
    git("remote", "add", "upstream", tmp_path / "nowhere")
    git("config", f"url.{tmp_path / 'remote'}.insteadOf", "git@example.invalid:ada/calc.git")
    git("remote", "set-url", "origin", "git@example.invalid:ada/calc.git")
    evo("pr")
    assert {"--draft", "--head=ada:evo/fix-calc"} < set(gh("arguments").splitlines())
    assert json.loads(evo("status", "--json"))["branches"][0]["state"] == "unsolved"
