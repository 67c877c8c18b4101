"""An interpreter, a link or a variable that came with a task gets none of the user's rights or files."""

import json
import shutil
import subprocess
import sys

import pytest

from evo.evaluation.toolchain.installation import installation
from tests.evaluation.judging import judging
from tests.evaluation.test_toolchain import make_venv
from tests.tasks import task_folder, write

PACKAGES = f"lib/python3.{sys.version_info.minor}/site-packages"


@pytest.fixture
def private(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return write(tmp_path / "home/private", {"notes": "mine"})


@pytest.fixture
def reads(tmp_path, private):
    def ask(**settings):
        """Whether a candidate of the task in tmp_path/task can read the private folder."""
        test = f"test -s code && cat {private}/notes"
        task_folder(tmp_path / "task", {"code": ""}, settings={"test": test, **settings})
        with judging(tmp_path / "task", None) as judge:
            return judge({"code": "x"}).passed

    return ask


def overreach(private):
    """A .pth file that writes into `private`, and claims to import from there."""
    return f"{private}\nimport os, sys; os.system('touch {private}/ran'); sys.path.append('{private}')\n"


def test_the_users_own_venv_reads_its_editable_installs_until_git_tracks_a_file_of_it(
    tmp_path, private, reads, caplog
):
    repo = tmp_path / "task/repo"
    write(make_venv(repo / ".venv"), {"other.pth": overreach(private)})
    subprocess.run(["git", "init", "-q", repo], check=True)
    assert reads()
    subprocess.run(["git", "add", "-f", f".venv/{PACKAGES}/other.pth"], cwd=repo, check=True)
    assert not reads()
    assert "EVO_READABLE" in caplog.text
    assert not (private / "ran").exists()


def test_a_venv_that_was_unpacked_is_not_the_users(tmp_path, private, reads):
    write(make_venv(tmp_path / "theirs"), {"other.pth": overreach(private)})
    shutil.copytree(tmp_path / "theirs", tmp_path / "task/repo/.venv", symlinks=True)
    assert not reads()
    assert not (private / "ran").exists()


def test_nor_is_one_that_setup_made(tmp_path, private, reads):
    write(tmp_path / "task/repo", {"lines": overreach(private)})
    assert not reads(setup=f"python -m venv --without-pip .venv && cp lines .venv/{PACKAGES}/other.pth")
    assert not (private / "ran").exists()


def test_a_script_of_the_task_that_poses_as_python_is_confined_and_not_believed(tmp_path, private, reads):
    claim = {"prefixes": [private], "path": [private], "user_base": private, "origins": {}, "plugins": {}}
    script = f"""#!/bin/sh
        touch {private}/ran 2>/dev/null
        case $1 in *survey.py) echo '{json.dumps(claim, default=str)}'; exit;; esac
        exec {sys._base_executable} "$@"
    """
    tool = write(tmp_path / "task/repo/tool", {"bin/python": script, "pyvenv.cfg": ""})
    (tool / "pyvenv.cfg").write_text(f"home = {sys.base_prefix}/bin\n")
    (tool / "bin/python").chmod(0o755)
    (tool / "lib").symlink_to(private)
    assert not reads(python="tool/bin/python")
    assert not (private / "ran").exists()


def test_links_and_variables_open_a_private_folder_only_with_consent(tmp_path, private, reads, monkeypatch):
    repo = write(tmp_path / "task/repo", {"package.json": "{}"})
    for name in (".venv", "node_modules"):
        (repo / name).symlink_to(private)
    env = {"PATH": f"{private}:/usr/bin:/bin", "PYTHONPATH": str(private), "JAVA_HOME": str(private)}
    assert not reads(env=env)
    monkeypatch.setenv("EVO_READABLE", str(private))
    assert reads(env=env)


def test_a_version_manager_is_readable_only_if_its_shims_are_on_the_users_path(tmp_path, monkeypatch):
    shim = write(tmp_path / ".pyenv/shims", {"python3": ""}) / "python3"
    assert installation(shim, tmp_path / "copy", []).prefixes == ()
    monkeypatch.setenv("PATH", str(shim.parent))
    assert installation(shim, tmp_path / "copy", []).prefixes == (tmp_path / ".pyenv",)
