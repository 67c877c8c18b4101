import json
from pathlib import Path

import pytest

from evo import journal
from evo.branches import drafts
from evo.branches.branch import Branch, find, message
from evo.branches.repository import Repository
from evo.journal.records import Call, Planned
from tests.branches.repos import CALC, changed, commit, git, own_venv, state
from tests.tasks import block, records, write

APP = {
    ".gitignore": "_version.py\n",
    "PLAN.md": "The project's own plan.\n",
    "code/inner/app/__init__.py": "import only_in_venv\nfrom app import _version\n\nPATHS = ['/']\n",
    "test_app.py": "from app import PATHS\n\ndef test_home():\n    assert '/' in PATHS\n",
}
REPLIES = {
    "plan": "1. Add the path.",
    "reproduce": "```python\nfrom app import PATHS\n\ndef test_health():\n    assert '/health' in PATHS\n```",
    "propose": block("code/inner/app/__init__.py", "PATHS = ['/']", "PATHS = ['/', '/health']"),
}


def test_a_wish_goes_from_an_edited_plan_to_the_base_in_the_users_venv_buying_nothing_twice(repo, evo):
    commit(APP)
    write(own_venv(repo), {"only_in_venv.py": "", "editable.pth": f"{repo}/code/inner\n"})
    write(repo, {"code/inner/app/_version.py": "", "notes.txt": "unsaved\n"})
    before = state()
    replies = ",".join(f"{kind}:{json.dumps(text)}" for kind, text in REPLIES.items()).replace("\\n", "\n")
    keys = ["models=scripted", f"++models.fast.replies={{{replies}}}", "test=pytest test_app.py"]
    evo("plan", "Add /health, as ${it} is", *keys, "tracking=none", "review=none", "window=1", "--name", "it")
    assert (
        git("show", "evo/it:PLAN.md") == "# Wish\n\nAdd /health, as ${it} is\n\n# Plan\n\n1. Add the path.\n"
    )
    assert "only a plan" in evo("merge", status=2)

    [row] = json.loads(evo("status", "--json"))["branches"]
    assert row["next"] == "evo work evo/it"
    Path(row["plan"]).write_text("# Wish\nAdd /health\n# Plan\nKeep it, 'short'.\n")
    evo("work", "budget.candidates=1")
    assert state() == before
    assert changed("evo/it") == ["PLAN.md", "code/inner/app/__init__.py"]
    [run] = Path("runs").glob("it-work-*")
    assert records(run, Planned) == [Planned("scripted (edited)", "Keep it, 'short'.")]

    assert {row["task"] for row in json.loads(evo("history", "--json"))} == {repo.name}

    # As after a kill that came before the ending, and so before the commit.
    calls, lines = records(run, Call), (run / journal.FILE_NAME).read_bytes().splitlines(keepends=True)
    (run / journal.FILE_NAME).write_bytes(b"".join(lines[:-1]))
    git("branch", "-f", "evo/it", "evo/it^")
    write(repo, {"notes.txt": "changed meanwhile\n"})
    evo("work", "budget.candidates=5", "--tests")
    assert (list(Path("runs").glob("it-work-*")), records(run, Call)) == ([run], calls)

    git(*evo("abort").split("git ")[-1].split())
    assert "gone" not in evo("merge")
    assert changed("main", "main^") == ["code/inner/app/__init__.py", "test_wish.py"]
    assert git("status", "--short", "-uno") == " M notes.txt\n"
    assert not Path(".git/evo-work").exists()


@pytest.fixture
def planned(repo):
    ours = Repository(repo)
    first = drafts.commit_plan(
        ours, ours.head, drafts.compose("W", "P"), message("Plan", "plan", base="main")
    )
    return Branch.begin(ours, "evo/w", first)


def test_a_draft_counts_as_editors_save_it(planned):
    drafts.draft(planned).write_bytes(b"\xef\xbb\xbf# Wish\r\n\r\nW\r\n\r\n# Plan\r\n\r\nP")
    assert drafts.saved(planned).tip == planned.tip
    drafts.draft(planned).write_bytes(b"## WISH\r\nX\r\n## plan \r\nQ\r\n# Plan\r\n")
    saved = drafts.saved(planned)
    assert drafts.parts(drafts.committed(saved, saved.tip)) == ("X", "Q\n# Plan")


def test_an_edit_on_the_branch_counts_whether_or_not_it_is_committed(planned, repo):
    drafts.draft(planned)
    git("switch", "-q", "evo/w")
    write(repo, {"PLAN.md": "Unsaved.\n", "calc.py": f"{CALC}# mine\n"})
    drafts.saved(find(None))
    assert (git("show", "evo/w:PLAN.md"), git("status", "--short")) == ("Unsaved.\n", " M calc.py\n")
    commit({"PLAN.md": "Committed.\n"})
    git("switch", "-q", "main")
    assert drafts.draft(drafts.saved(find(None))).read_text() == "Committed.\n"


def test_two_edits_that_differ_or_an_unreadable_one_stop_the_work(planned, evo):
    draft = drafts.draft(planned)
    git("switch", "-q", "evo/w")
    commit({"PLAN.md": "One.\n"})
    for content, cause in [
        (b"Two.", "edited both"),
        ("é".encode("utf-16"), "UTF-8"),
        (b"a" * 200_001, "limit"),
    ]:
        draft.write_bytes(content)
        assert cause in evo("work", status=2)
        assert draft.read_bytes() == content


def test_a_plan_that_is_a_link_is_not_followed(planned, evo):
    git("switch", "-q", "evo/w")
    Path("PLAN.md").unlink()
    Path("PLAN.md").symlink_to("notes.txt")
    assert "is a link" in evo("work", status=2)


def test_abort_keeps_an_edit_that_was_never_committed(planned, evo):
    drafts.draft(planned).write_text("Mine.\n")
    git(*evo("abort").split("git ")[-1].split())
    assert git("show", "evo/w:PLAN.md") == "Mine.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [([" "], "Say what"), (["W", "goal=X"], "Leave out goal"), (["W", "task=python-bug-fix"], "bundled")],
)
def test_a_plan_that_cannot_be_is_refused_before_any_run(repo, evo, arguments, cause):
    assert cause in evo("plan", *arguments, status=2)
    assert not Path("runs").exists()
