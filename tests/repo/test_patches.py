import os
import shutil

import pytest

from evo.core.candidate import Candidate, decode
from evo.core.errors import InputError
from evo.repo import apply_command, export_patch, import_patch
from evo.repo.git import git
from tests.repo.folders import AWKWARD, commit, shell, snap, tree
from tests.tasks import write

FILES = AWKWARD | {"file": "x\n", "folder/deep/a": "x\n", "run.sh": "echo\n", "frozen.py": "x\n"}
CHANGES = {
    "edited": lambda files: {path: f"{text}more\r\nand " for path, text in files.items()},
    "emptied": lambda files: dict.fromkeys(files, ""),
    "deleted": dict.fromkeys,
    "created": lambda files: {f"new/{path}": text for path, text in files.items()},
    "file to folder": lambda _: {"file": None, "file/a": "x\n"},
    "folder to file": lambda _: {"folder/deep/a": None, "folder": "x\n"},
    "attributes": lambda _: {".gitattributes": "* text eol=lf -diff\n", "new.bat": "a\r\n"},
}


@pytest.mark.parametrize("place", ["plain", "git", "it's a subfolder"])
@pytest.mark.parametrize("change", CHANGES)
def test_the_exported_patch_applies_and_reads_back(tmp_path, place, change):
    repo = write(tmp_path / "top" / place, FILES)
    shell("chmod 755 run.sh; chmod 444 frozen.py", repo)
    if place != "plain":
        commit(repo if place == "git" else repo.parent)
    snapshot, patch = snap(repo), tmp_path / "best one.patch"
    candidate = Candidate(snapshot).changed(CHANGES[change](snapshot))
    patch.write_bytes(export_patch(snapshot, candidate))
    shell(apply_command(repo, patch))
    assert tree(repo) == dict(candidate)
    assert os.access(repo / "run.sh", os.X_OK) == ("run.sh" in candidate)
    assert import_patch(snapshot, patch) == candidate


@pytest.mark.parametrize("attributes", ["* text=auto", "* text eol=crlf", "* -diff"])
def test_it_applies_under_the_repositorys_attributes_and_in_a_submodule(tmp_path, attributes):
    commit(tmp_path / "repo/sub", {"b.txt": "one\r\n"})
    repo = commit(tmp_path / "repo", {".gitattributes": attributes, "a.txt": "one\r\n"})
    snapshot, changes = snap(repo), dict.fromkeys(["a.txt", "sub/b.txt"], "two\r\n")
    write(tmp_path, {"p": export_patch(snapshot, Candidate(snapshot, changes))})
    shell(apply_command(repo, tmp_path / "p"))
    assert tree(repo) == {".gitattributes": attributes, **changes}


def test_no_change_is_an_empty_patch(tmp_path):
    snapshot = snap(write(tmp_path, {"a": "a", "p": "\ufeff\r\n"}))
    assert export_patch(snapshot, Candidate(snapshot)) == b""
    assert import_patch(snapshot, tmp_path / "p") == Candidate(snapshot)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeff" + text.replace("\r\n", "\n").replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "A note above.\n\n" + text.removesuffix("\n"),
    ],
)
@pytest.mark.parametrize(
    "command",
    [
        "git diff --relative",
        "git diff",
        "git diff --relative --no-prefix",
        "cd .. && diff -ru old repo",
        "cp ../old/pkg/a.py pkg/a.py.orig && diff -u pkg/a.py.orig pkg/a.py",
    ],
)
def test_patches_are_read_as_people_make_and_save_them(tmp_path, command, saved, end):
    repo = commit(tmp_path, {"repo/pkg/a.py": f"a{end}b{end}"}) / "repo"
    snapshot = snap(shutil.copytree(repo, tmp_path / "old"))
    write(repo, {"pkg/a.py": f"a{end}c{end}"})
    write(tmp_path, {"p": saved(decode(shell(f"export HOME=.; {command} || true", repo)))})
    assert import_patch(snapshot, tmp_path / "p").changes == {"pkg/a.py": f"a{end}c{end}"}


def test_renames_and_new_scripts_come_through(tmp_path, caplog):
    repo = commit(tmp_path / "repo", {"old.py": "a\nb\nc\n"})
    snapshot = snap(repo)
    shell("mv old.py new.py; echo '#!/bin/sh' > tool; echo x > odd; chmod +x tool odd; git add -A", repo)
    write(tmp_path, {"p": git(repo, "diff", "--cached", "-M")})
    candidate = import_patch(snapshot, tmp_path / "p")
    assert dict(candidate) == tree(repo)
    assert export_patch(snapshot, candidate).count(b"new file mode 100755") == 1
    assert "odd will not be executable" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Only words.\n", "does not apply"),
        ("--- a/a\n+++ b/a\n@@ -1 +1 @@\n-other\n+b\n", "does not apply"),
        ("diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+a\n", "link"),
    ],
)
def test_a_patch_that_cannot_be_a_start_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        import_patch(snap(write(tmp_path, {"a": "a\n", "p": text})), tmp_path / "p")
