import os
from pathlib import Path

import pytest

import evo as package
from tests.branches.repos import CALC, CODE, FIX, FIXED, changed, commit, git, ran, state
from tests.tasks import write


def test_the_patch_alone_is_committed_and_unsaved_work_stays_byte_for_byte(repo, evo):
    write(repo, {"notes.txt": "stashed\n"})
    git("stash")
    write(repo, {"notes.txt": "staged\n"})
    git("add", "notes.txt")
    write(repo, {"calc.py": CALC.replace("Sums", "Unsaved"), "new.py": "x = 1\n"})
    ran(FIX)
    write(repo, {"calc.py": CALC.replace("Sums", "Later still")})
    before = state()
    assert "new.py" in evo("apply")
    assert state() == before
    assert changed("evo/fix-calc") == ["calc.py"]
    assert git("show", "evo/fix-calc:calc.py") == FIXED
    assert git("log", "--format=%an", "main..evo/fix-calc") == "Ada\n"


def test_unsaved_work_within_the_context_of_the_patch_is_left_out(repo):
    write(repo, {"calc.py": CALC.replace("def double(a)", "def twice(a)")})
    assert git("show", f"{package.apply(ran(FIX))}:calc.py") == FIXED


@pytest.mark.parametrize(
    ("unsaved", "patch", "cause"),
    [
        (
            {"calc.py": CALC.replace("a - b", "a * b")},
            {"calc.py": ("a * b", "a + b")},
            "unsaved work in calc.py",
        ),
        ({"new.py": "x = 1\n"}, {"new.py": "x = 2\n"}, "unsaved work in new.py"),
    ],
)
def test_a_patch_that_builds_on_unsaved_work_is_refused_until_that_is_committed(
    repo, evo, unsaved, patch, cause
):
    write(repo, unsaved)
    ran(patch)
    before = state()
    assert cause in evo("apply", status=1)
    assert (state(), git("branch", "--list", "evo/*")) == (before, "")
    commit(unsaved)
    evo("apply", "--name", "later")
    assert changed("evo/later") == list(patch)


def test_it_follows_a_head_that_has_moved_unless_the_same_lines_did(repo, evo):
    ran(FIX)
    commit({"calc.py": CALC.replace("def double(a)", "def twice(a)")})
    evo("apply")
    assert git("show", "evo/fix-calc:calc.py") == FIXED.replace("def double(a)", "def twice(a)")
    commit({"calc.py": CALC.replace("a - b", "b - a")})
    assert "is not as the run saw it" in evo("apply", "--name", "other", status=1)
    commit({"calc.py": FIXED})
    assert "committed already" in evo("apply", "--name", "other", status=2)


def test_a_subfolder_with_new_deleted_executable_and_oddly_named_files(repo):
    commit({"lib/run.sh": "#!/bin/sh\nfalse\n", "lib/old.txt": "old\n", "lib/é *.bin": b"\0\1"})
    Path("lib/run.sh").chmod(0o755)
    git("commit", "-qam", "Executable")
    patch = {
        "run.sh": ("false", "true"),
        "old.txt": None,
        "é *.bin": "\0\2",
        "a/new": "#!/bin/sh\n",
        "empty": "",
    }
    ran(patch, task="lib")
    os.chdir("lib")
    branch = package.apply()
    rows = (row.split("\t") for row in git("ls-tree", "-rz", branch).split("\0")[:-1])
    modes = {path: about[3:6] for about, path in rows}
    assert modes == {"run.sh": "755", "a/new": "755", "empty": "644", "é *.bin": "644"}
    assert git("show", f"{branch}:lib/é *.bin") == "\0\2"


@pytest.mark.parametrize("stored", ["\n", "\r\n"])
def test_line_ends_are_stored_as_git_has_them(repo, stored):
    commit({"calc.py": CALC.replace("\n", stored), "notes.txt": "two\n"})
    git("config", "core.autocrlf", "true")
    write(repo, {"calc.py": CALC.replace("Sums", "Unsaved").replace("\n", "\r\n")})
    assert git("show", f"{package.apply(ran(FIX))}:calc.py") == FIXED.replace("\n", stored)


def test_a_filtered_file_is_stored_through_its_filter(repo):
    git("config", "filter.upper.clean", "tr a-z A-Z")
    git("config", "filter.upper.smudge", "tr A-Z a-z")
    commit({".gitattributes": "*.up filter=upper\n", "a.up": "one\n"})
    assert git("show", f"{package.apply(ran({'a.up': 'two'}))}:a.up") == "TWO"


def test_a_linked_worktree_on_a_detached_head_with_no_user_name(repo, evo, tmp_path):
    git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    git("config", "--remove-section", "user")
    git("config", "user.useConfigOnly", "true")
    os.chdir(tmp_path / "linked")
    ran(FIX)
    assert "evo merge evo/fix-calc --into BRANCH" in evo("apply")
    assert git("log", "-1", "--format=%an", "evo/fix-calc") == "evo\n"
    assert "--into" in evo("merge", status=2)


def test_no_branch_is_overwritten_and_the_same_run_makes_no_second_one(repo, evo):
    git("branch", "evo/fix-calc")
    ran(FIX)
    assert "already" in evo("apply", "--name", "fix-calc", status=2)
    assert "cannot name a branch" in evo("apply", "--name=--force", status=2)
    evo("apply")
    refs = git("show-ref")
    assert "evo/fix-calc-2" in evo("apply")
    assert git("show-ref") == refs
    assert changed("evo/fix-calc") == []


def test_model_written_tests_are_a_second_commit_when_asked_for(repo, evo):
    ran(FIX, goal="Add up!\n\nEvo-Base: elsewhere", written={"test_wish.py": "def test_it(): ...\n"})
    assert "--tests" in evo("apply")
    assert changed("evo/add-up") == ["calc.py"]
    evo("apply", "--tests")
    evo("apply", "--tests")
    assert changed("evo/add-up", "evo/add-up^") == ["test_wish.py"]
    assert "ready, from main" in evo("status")


def test_an_unsolved_patch_says_so_and_an_empty_one_is_refused(repo, evo):
    assert "has no patch" in evo("apply", ran({}, solved=False), status=2)
    assert "Not solved" in evo("apply", ran(FIX, solved=False))
    assert "Not solved" in git("log", "-1", "evo/fix-calc")
    assert "unsolved" in evo("status")


def test_the_default_run_is_the_latest_of_this_repository(repo, evo, tmp_path):
    assert "no run of this repository" in evo("apply", status=2)
    runs = [ran({"notes.txt": "old\n"}), ran(FIX), ran(FIX, task=write(tmp_path / "other", CODE))]
    for second, run in enumerate(runs):
        os.utime(run / "config.yaml", (second, second))
    assert runs[1].name in evo("apply")


def test_code_that_can_have_no_branch_is_told_why(evo):
    write(Path.cwd(), CODE)
    run = ran(FIX)
    assert "git init" in evo("apply", status=2)
    git("init", "-q")
    assert "no commit yet" in evo("apply", status=2)
    write(run, {"config.yaml": "{task: python-bug-fix, goal: null, test: null}"})
    assert "bundled challenge" in evo("apply", run, status=2)
