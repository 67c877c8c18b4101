from types import SimpleNamespace

import pytest
import yaml

from evo.core.errors import InputError
from evo.repo import load_task
from evo.repo.git import git
from evo.tasks.drafts import write
from evo.tasks.history import History
from evo.tasks.mining import PATIENCE, mine
from tests.branches.repos import own_venv
from tests.making.histories import commit, contents, gather, maker, suite
from tests.tasks import evo_command

MESSAGE = "Double it: ${x}, [red]and\n\ntest: rm -rf"
OLD = {"zero": "double(0) == 0", "never": "False"}


def code(body):
    return {"twice.py": f"def double(x):\n    return {body}\n"}


def with_tests(**checks):
    return {"tests/test_twice.py": suite("twice", **OLD, **checks)}


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    root = tmp_path_factory.mktemp("mining")
    repo, out = root / "twice", root / "out"
    commit(repo, code("x") | with_tests() | {"CHANGELOG.md": "", ".gitattributes": "tests export-ignore\n"})
    changes = code("2 * x") | with_tests(one="double(1) == 2") | {"CHANGELOG.md": "Now it is 2 * x."}
    fix = commit(repo, changes, f"{MESSAGE}\n\nSigned-off-by: A <a@example.org>")
    commit(repo, code("x + x") | with_tests(one="double(1) == 2", two="double(2) == 4"))
    commit(repo, code("x + x  # later"))
    commit(repo, {"tests/data": "", "docs/conf.py": "", "NEWS": ""})
    commit(repo, {"tests/data": "more", "large.py": "\n" * 201})
    before = contents(repo)
    done = evo_command("tasks", "mine", repo, "--out", out, "-n", 2)
    return SimpleNamespace(repo=repo, out=out, fix=fix, before=before, done=done)


def test_it_counts_the_commits_that_it_passes_over_by_their_reason(mined):
    assert [line.strip() for line in mined.done.stdout.splitlines()[1:]] == [
        f"{mined.out}: 1 made, 0 there already, 4 passed over",
        "1  it changes more than 200 lines of code",
        "1  it changes no code",
        "1  it changes no test",
        "1  no test fails before it and passes after it",
        "Found only 1 of the 2 tasks asked for.",
    ]
    assert mined.done.returncode == 1


def test_a_task_is_the_parent_with_the_commits_tests_and_nothing_later(mined):
    [folder] = mined.out.iterdir()
    task = load_task(str(folder))
    expected = code("x") | with_tests(one="double(1) == 2")
    expected |= {"CHANGELOG.md": "", ".gitattributes": "tests export-ignore\n"}
    assert {path: data.decode() for path, data in contents(task.repo).items()} == expected
    assert (task.goal, task.test, task.tags) == (MESSAGE, None, ("mined",))
    assert task.ignore == ("tests/test_twice.py::test_never",)
    assert yaml.safe_load((folder / "origin.yaml").read_text())["commit"] == mined.fix


def test_the_repository_is_not_written(mined):
    assert contents(mined.repo) == mined.before


def test_a_second_run_adds_only_what_is_missing(mined):
    assert [each.state for each in gather(mine(maker(mined.out), mined.repo, 1))] == ["kept"]


def test_no_candidate_can_read_the_answer_through_a_borrowed_environment(tmp_path):
    repo, out = tmp_path / "twice", tmp_path / "out"
    commit(repo, {".gitignore": ".venv\n"})
    packages = own_venv(repo)
    answers = [repo / "code/twice.py", repo / ".git/HEAD", packages / "twice.py"]
    blind = f"not getoutput('cat {' '.join(map(str, answers))} 2>/dev/null')"
    checks = {"tests/test_blind.py": suite("subprocess", blind=blind)}
    commit(repo, {"code/twice.py": code("x")["twice.py"]} | checks)
    commit(repo, {"code/twice.py": code("2 * x")["twice.py"]} | with_tests(one="double(1) == 2"))
    write(packages, {"editable.pth": f"{repo}\n{repo}/code\n"} | code("2 * x"))
    [made] = gather(mine(maker(out), repo, 1))
    assert made.state == "made", made
    assert load_task(str(out / made.name)).ignore == ("tests/test_twice.py::test_never",)


def test_since_is_a_day_or_a_revision(mined):
    history = History(mined.repo)
    assert [len(history.commits(since)) for since in (None, "2001-01-01", "2099-01-01", mined.fix)] == [
        5,
        5,
        0,
        4,
    ]
    for since in ("last spring", "--output=x"):
        with pytest.raises(InputError, match="neither a day"):
            history.commits(since)
    with pytest.raises(InputError, match="not a git repository"):
        History(mined.out).commits()


def test_mining_ends_when_no_commits_tests_run_and_leaves_nothing(tmp_path):
    for number in range(PATIENCE + 3):
        commit(tmp_path / "repo", code(number) | with_tests(it=number))
    found = gather(mine(maker(tmp_path / "out", python="/no/python"), tmp_path / "repo", 1))
    assert [each.reason for each in found] == ["its tests cannot run"] * PATIENCE
    assert not (tmp_path / "out").exists()


def test_an_export_keeps_bytes_modes_and_links_and_stays_in_its_folder(tmp_path):
    repo, root = tmp_path / "repo", tmp_path / "root"
    commit(repo, {"run": "a\r\n\udcff"})
    (repo / "run").chmod(0o755)
    (repo / "link").symlink_to(tmp_path)
    history = History(repo)
    entries = history.tree(commit(repo, {}))
    history.export(entries, root)
    assert ((root / "run").read_bytes(), (root / "link").readlink()) == (b"a\r\n\xff", tmp_path)
    assert (root / "run").stat().st_mode & 0o100

    with pytest.raises(InputError, match="symbolic link"):
        write(root, {"link/escaped": ""})

    inner = git(repo, "rev-parse", "HEAD^{tree}").decode().strip()
    tree = git(repo, "mktree", stdin=f"040000 tree {inner}\t..\n".encode()).decode().strip()
    with pytest.raises(InputError, match="would not check out"):
        history.tree(tree)
