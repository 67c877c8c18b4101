import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.branches.repos import CALC, FIX, FIXED, changed, commit, git, ran, state
from tests.tasks import write

MERGE = ("merge", "--test", "true")
"""For the tests of what git does, which need no pytest."""


def test_it_squashes_beside_unsaved_work_and_failures_that_the_patch_was_not_for(repo, evo):
    evo("apply", ran(FIX, written={"test_wish.py": "def test_it(): ...\n"}), "--tests")
    commit({"test_later.py": "def test_later():\n    assert False\n", "test_broken.py": "import nowhere\n"})
    write(repo, {"notes.txt": "staged\n"})
    git("add", "notes.txt")
    write(repo, {"notes.txt": "unsaved\n", "test_unsaved.py": "def test_no():\n    assert False\n"})
    assert "test_later.py::test_later" in evo("merge")
    assert changed("main", "main^") == ["calc.py", "test_wish.py"]
    assert (Path("calc.py").read_text(), Path("notes.txt").read_text()) == (FIXED, "unsaved\n")
    assert git("status", "--short") == "MM notes.txt\n?? test_unsaved.py\n"
    assert "Evo-" not in git("log", "-1")
    assert git("branch") == "* main\n"


WISH = "from calc import add\n\ndef test_wish():\n    assert add(1, 1) == 3\n"


@pytest.mark.parametrize(
    ("patch", "written", "failing"),
    [
        ({"calc.py": FIXED.replace("2 * a", "a")}, None, "test_double"),
        ({"calc.py": ("a - b", "a * b")}, None, "test_add"),
        (FIX, {"test_wish.py": WISH}, "test_wish"),
    ],
)
def test_a_regression_an_unmet_target_or_a_model_written_test_blocks_it(repo, evo, patch, written, failing):
    evo("apply", ran(patch, written=written), "--name", "it")
    before = state()
    assert re.search(rf"does not pass: \S+::{failing}\. ", evo("merge", status=1))
    assert state() == before
    assert changed("evo/it") == ["calc.py"]


def test_a_conflict_or_unsaved_work_in_the_way_changes_nothing(repo, evo):
    evo("apply", ran(FIX))
    write(repo, {"calc.py": f"{CALC}# staged\n"})
    git("add", "calc.py")
    write(repo, {"calc.py": CALC})
    before = state()
    assert "unsaved work in calc.py" in evo("merge", status=1)
    assert state() == before
    commit({"calc.py": CALC.replace("a - b", "b - a")})
    before = state()
    assert "conflicts with main in calc.py" in evo("merge", status=1)
    assert state() == before


def test_an_ignored_file_is_not_overwritten(repo, evo):
    evo("apply", ran(FIX | {"local.cfg": "theirs\n"}))
    write(repo, {".git/info/exclude": "local.cfg\n", "local.cfg": "mine\n", "calc.py": f"{CALC}# mine\n"})
    before = git("diff"), git("status", "--short"), "mine\n"
    assert "Nothing is lost" in evo(*MERGE, status=1)
    assert (git("diff"), git("status", "--short"), Path("local.cfg").read_text()) == before


@pytest.mark.parametrize("staged", [False, True])
def test_unsaved_work_elsewhere_in_a_merged_file_stays_as_it_was(repo, evo, staged):
    git("config", "core.autocrlf", "true")
    file = Path("calc.py")
    file.write_text(f"{CALC}# mine\n", newline="\r\n")
    file.chmod(0o600)
    if staged:
        git("add", file)
    evo("apply", ran({"calc.py": ("a - b", "a + b")}))
    evo(*MERGE)
    assert git("show", "main:calc.py") == FIXED
    assert file.read_bytes() == f"{FIXED}# mine\n".replace("\n", "\r\n").encode()
    assert file.stat().st_mode & 0o777 == 0o600
    assert git("status", "--short") == ("M  calc.py\n" if staged else " M calc.py\n")


def test_the_remedy_for_unsaved_lines_that_clash_works(repo, evo):
    evo("apply", ran(FIX))
    write(repo, {"calc.py": CALC.replace("a - b", "a - b  # mine"), "notes.txt": "staged\n"})
    git("add", "notes.txt")
    aside, back = map(shlex.split, evo("merge", status=1).splitlines()[-2:])
    git(*aside[1:])
    evo(*MERGE)
    subprocess.run(back, check=False)
    assert all(each in Path("calc.py").read_text() for each in ("<<<<<<<", "# mine", "a + b"))
    assert git("show", ":notes.txt") == "staged\n"


def test_a_commit_that_has_left_the_base_does_not_come_back(repo, evo):
    commit({"secret.txt": "oops\n"})
    evo("apply", ran(FIX))
    git("reset", "-q", "--hard", "HEAD^")
    evo(*MERGE)
    assert changed("main", "main^") == ["calc.py"]


def test_no_hook_that_a_patch_wrote_is_started(repo, evo, tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path / 'started'}\n"
    git("config", "core.hooksPath", "hooks")
    evo("apply", ran(FIX | {"hooks/post-merge": script}))
    evo(*MERGE)
    assert not (tmp_path / "started").exists()


def test_the_keys_of_a_run_that_git_tracks_are_not_taken(repo, evo):
    evo("apply", run := ran(FIX))
    git("add", "--force", run)
    assert "came with the repository" in evo("apply", run, status=2)
    assert "run is gone" in evo(*MERGE)


def test_a_base_that_is_not_checked_out_moves_alone_also_once_the_run_is_gone(repo, evo):
    evo("apply", ran(FIX))
    shutil.rmtree("runs")
    git("switch", "-qc", "elsewhere")
    assert "run is gone" in evo("merge")
    assert (git("show", "main:calc.py"), Path("calc.py").read_text()) == (FIXED, CALC)


def test_after_a_crash_behind_the_commit_it_only_tidies_up(repo, evo):
    evo("apply", ran(FIX))
    commit({"calc.py": FIXED})
    tip = git("rev-parse", "main")
    assert "already" in evo(*MERGE)
    assert (git("rev-parse", "main"), git("branch")) == (tip, "* main\n")


def test_abort_drops_one_named_branch_and_its_command_brings_it_back(repo, evo):
    evo("apply", ran(FIX), "--name", "one")
    evo("apply", ran(FIX), "--name", "two")
    git("branch", "evo/by-hand")
    assert "Name one" in evo("abort", status=2)
    assert "no evo branch" in evo("abort", "by-hand", status=2)
    git("switch", "-q", "evo/two")
    assert "checked out" in evo("abort", status=2)
    back = evo("abort", "one").split("git ")[-1].split()
    assert "evo/one" not in evo("status")
    git("reflog", "expire", "--expire=now", "--all")
    git("gc", "-q", "--prune=now")
    git(*back)
    assert "evo/one  ready" in evo("status")
