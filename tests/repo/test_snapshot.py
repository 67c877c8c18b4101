import os
import pickle
import shutil

import pytest

from evo.core.errors import InputError
from evo.repo import snapshot
from evo.repo.git import git
from tests.repo.folders import AWKWARD, commit, shell, snap, tree
from tests.tasks import write


@pytest.fixture(params=["plain", "git", "subfolder", "ignored subfolder", "worktree"])
def repo(request, tmp_path):
    """A folder that holds a.py, in each relation to git."""
    if request.param == "plain":
        return write(tmp_path, {"a.py": "a"})
    if request.param == "subfolder":
        return commit(tmp_path, {"sub/a.py": "a", "outside.py": ""}) / "sub"
    if request.param == "ignored subfolder":
        return write(commit(tmp_path, {".gitignore": "sub\n"}) / "sub", {"a.py": "a"})
    main = commit(tmp_path / "main", {"a.py": "a"})
    if request.param == "git":
        return main
    git(main, "worktree", "add", "--quiet", "../linked")
    return tmp_path / "linked"


def test_every_byte_and_name_is_kept_and_no_history(repo):
    taken = snap(write(repo, AWKWARD))
    assert dict(taken) == tree(taken.root) == tree(repo)
    assert not (taken.root / ".git").exists()


def test_ignored_files_environments_caches_and_outputs_are_left_out(repo):
    left_out = [
        *("local.cfg", "build/out.py", ".venv/lib/fast.so", "myenv/pyvenv.cfg", "myenv/lib/x.py"),
        *("myenv/lib/fast.so", "web/node_modules/m/i.js", "__pycache__/a.pyc", "crate/target/CACHEDIR.TAG"),
        *("crate/target/debug/x", "mlflow.db", "mlflow.db.lock", "runs/multirun.yaml", "runs/r/version.py"),
    ]
    sources = {"pkg/venv/make.py": "", "target/aim.py": "", ".gitignore": "local.cfg\nbuild/\n*.so\n"}
    taken = snap(write(repo, dict.fromkeys(left_out, "x") | sources), leave_out=[repo / "runs"])
    assert tree(taken.root).keys() == {"a.py", *sources}


def test_ignored_files_that_an_import_needs_are_copied_but_not_shown(repo):
    taken = snap(write(repo, {".gitignore": "_version.py\n", "pkg/_version.py": "v = 1", "pkg/b.py": ""}))
    assert "pkg/_version.py" in tree(taken.root).keys() - taken.keys()


def test_secrets_are_not_copied_unless_they_are_fixtures(tmp_path):
    secrets = (".env", "tests/.env", "app/.env.prod", "ID_RSA", "deploy/Secrets.yaml", ".aws/credentials")
    keys = {"server.pem": "-----BEGIN PRIVATE KEY-----", ".npmrc": "//r/:_authToken=t"}
    harmless = ("tests/certs/server.key", ".env.example", "pkg/ca.pem", "pkg/credentials/store.py")
    taken = snap(commit(tmp_path, dict.fromkeys((*secrets, *harmless), "x") | keys))
    assert tree(taken.root).keys() == set(harmless)


def test_the_working_tree_counts_and_not_the_last_commit(tmp_path):
    names = ("edited", "deleted", "forced.log", "runs/models.py")
    repo = commit(tmp_path, dict.fromkeys(names, "old") | {".gitignore": "*.log"})
    write(repo, {"edited": "new", "untracked": "new", "private": "", ".git/info/exclude": "private"})
    (repo / "deleted").unlink()
    taken = snap(repo, leave_out=[repo / "runs"])
    assert set(taken) == {".gitignore", "edited", "forced.log", "runs/models.py", "untracked"}
    assert taken["edited"] == "new"


def test_an_untracked_subfolder_obeys_the_ignore_rules_above_it(tmp_path):
    repo = write(commit(tmp_path, {".gitignore": "local.cfg"}) / "new", {"a.py": "", "local.cfg": ""})
    assert set(snap(repo)) == {"a.py"}


def test_a_repository_that_git_refuses_still_keeps_its_private_ignore_rules(tmp_path):
    repo = commit(tmp_path, {"a.py": ""})
    write(repo, {"private": "", ".git/info/exclude": "private", ".git/HEAD": "damaged"})
    assert set(snap(repo)) == {"a.py"}


def test_submodules_and_inner_repositories_are_taken_with_their_own_rules(tmp_path):
    library = commit(tmp_path / "library", {"lib.py": "", ".gitignore": "junk"})
    repo = commit(tmp_path / "repo", {"a.py": ""})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(library), "sub")
    commit(write(repo, {"sub/junk": ""}) / "inner", {"b.py": ""})
    assert tree(snap(repo).root).keys() == {
        ".gitmodules",
        "a.py",
        "sub/lib.py",
        "sub/.gitignore",
        "inner/b.py",
    }


def test_links_are_copied_as_links_and_never_read(tmp_path):
    repo = commit(tmp_path / "repo", {"real/a.py": "a", "swapped/secret": "old"})
    write(tmp_path, {"outside/secret": "hush"})
    shell("rm -r swapped; ln -s $PWD/../outside swapped; ln -s real to-folder; ln -s nowhere dangling", repo)
    shell("ln -s loop loop; ln -s $PWD/real/a.py absolute; ln -s ../outside .venv; mkfifo pipe", repo)
    taken = snap(repo)
    assert dict(taken) == tree(taken.root) == {"real/a.py": "a"}
    links = {path.name for path in taken.root.iterdir() if path.is_symlink()}
    assert links == {"swapped", "to-folder", "dangling", "loop", "absolute"}
    assert (taken.root / "absolute").resolve() == taken.root / "real/a.py"


def test_the_digest_follows_content_and_mode_but_not_place(tmp_path):
    one, other = write(tmp_path / "one", AWKWARD), commit(tmp_path / "other", AWKWARD)
    assert snap(one).digest == snap(other).digest
    (one / "plain.py").chmod(0o755)
    write(other, {"empty.py": " "})
    assert len({snap(each).digest for each in (one, other, write(tmp_path / "third", AWKWARD))}) == 3


def test_an_empty_or_a_huge_repository_is_refused_before_anything_is_copied(tmp_path):
    with pytest.raises(InputError, match="holds no files"):
        snap(tmp_path)
    os.truncate(write(tmp_path, {"data": ""}) / "data", snapshot.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit"):
        snapshot.Snapshot(tmp_path, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_a_packed_snapshot_unpacks_the_same_without_the_original(tmp_path):
    repo = write(tmp_path / "repo", {"pkg/a.py": b"\xff\r\n", "run.sh": "true", ".env": "KEY=1"})
    (repo / "run.sh").chmod(0o755)
    (repo / "alias").symlink_to("pkg")
    original = snap(repo)
    packed, texts = pickle.dumps(original.pack()), dict(original)
    shutil.rmtree(original.root)

    copy = pickle.loads(packed).unpack(tmp_path / "elsewhere")

    assert (dict(copy), copy.opaque) == (texts, original.opaque)
    assert snap(copy.root).digest == original.digest
    assert b"KEY=1" not in packed
