from evo.branches.copies import copy_task
from evo.branches.repository import Repository
from evo.core.task import Task
from evo.repo import Snapshot, load_task
from tests.branches.repos import commit, git
from tests.tasks import write


def test_a_copy_has_the_commit_of_a_subfolder_its_submodules_and_the_tasks_settings(repo, tmp_path):
    git("-c", "protocol.file.allow=always", "submodule", "add", repo, "lib/vendor")
    commit({"lib/code.py": "saved\n", "lib/data.log": "kept\n"})
    commit({"lib/.gitignore": "*.log\n"})
    write(repo, {"lib/code.py": "unsaved\n", "lib/new.py": ""})
    task = Task("lib", repo / "lib", test="make é", env={"A": "1"}, timeout=5, hidden={"test_x.py": "x"})

    copy = load_task(str(copy_task(Repository(repo), task, "HEAD", tmp_path / "copy")))
    files = Snapshot(copy.repo, tmp_path / "snapshot")
    assert (files["code.py"], files["data.log"], files["vendor/notes.txt"]) == ("saved\n", "kept\n", "one\n")
    assert "new.py" not in files
    assert (copy.test, copy.env, copy.timeout, copy.hidden) == (task.test, task.env, 5, task.hidden)
