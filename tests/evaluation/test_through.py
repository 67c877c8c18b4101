"""Tasks whose commands run through a container engine, here a stand-in."""

import asyncio
import fcntl
import sysconfig
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

import evo
from evo.core.errors import InputError
from evo.core.report import Line
from evo.evaluation.runners.scrub import Scrubber
from evo.evaluation.toolchain import INSIDE
from evo.sandbox import BoxThrough, Profile, SandboxError, Through
from tests.evaluation.engine import engine
from tests.evaluation.judging import FIX, ORACLE, RIGHT, judging
from tests.tasks import task_folder, write

external = pytest.mark.external


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """Its interpreter has pytest and no evo, and an editable install of the mounted repository's `code`."""
    folder = tmp_path_factory.mktemp("image")
    (mount := folder / "testbed").mkdir()
    venv.create(folder / "env", symlinks=True)
    (packages,) = folder.glob("env/lib/*/site-packages")
    write(packages, {"editable.pth": f"{mount}/code\n{sysconfig.get_path('purelib')}\n"})
    env = {"PATH": "/usr/bin:/bin", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "FROM_IMAGE": "yes"}
    with engine(folder / "s", mount, Path(evo.__file__).parent, env) as (command, clients):
        keys = {"through": command, "python": str(folder / "env/bin/python")}
        yield SimpleNamespace(keys=keys, mount=mount, clients=clients)


@external
def test_tests_lint_score_and_hidden_tests_run_in_the_image(tmp_path, image, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("DOCKER_CONTEXT", "mine")
    repo = {
        "code/oracle.py": "def answer():\n    raise KeyError(__file__)\n",
        "tests/test_answer.py": ORACLE["tests/test_answer.py"],
        "tests/test_place.py": f"""
            import importlib.util, os
            def test_place():
                assert os.getcwd() == {str(image.mount)!r}
                assert not getattr(importlib.util.find_spec("evo"), "origin", None)
                assert (os.environ["FROM_IMAGE"], os.environ["FROM_TASK"]) == ("yes", "a 'b' $c")
        """,
    }
    hidden = {"tests/test_type.py": "from oracle import answer\ndef test_int(): assert type(answer()) is int"}
    commands = {
        "lint": 'test "$FROM_IMAGE" && ! grep -Hn TODO "$PWD"/code/*.py',
        "score": """python -c 'import oracle; print("{\\"score\\": %d}" % oracle.answer())'""",
    }
    settings = {**image.keys, **commands, "env": {"FROM_TASK": "a 'b' $c"}}
    with judging(tmp_path, repo, hidden=hidden, confined=False, **settings) as judge:
        assert judge.criteria.kept == {"tests/test_place.py::test_place"}
        failure = judge().failures["tests/test_answer.py::test_answer"]
        assert failure.frames == (Line("tests/test_answer.py", 2), Line("code/oracle.py", 2))
        assert failure.message.endswith(
            "code/oracle.py:2: raise KeyError(__file__)\nKeyError: 'code/oracle.py'"
        )
        assert judge({"code/oracle.py": RIGHT}).score == 42
        assert judge({"code/oracle.py": RIGHT + " # TODO\n"}).rejected == "code/oracle.py:2: # TODO"
        assert judge.grade({"code/oracle.py": RIGHT}).passed
        assert judge.grade({"code/oracle.py": "def answer(): return 42.0"}).failing == (
            "tests/test_type.py::test_int",
        )
    assert image.clients[-1]["DOCKER_CONTEXT"] == "mine"
    assert not any({"OPENAI_API_KEY", "FROM_TASK"} & client.keys() for client in image.clients)


@external
def test_an_old_pytest_reports_by_junit_and_the_hosts_ruff_lints(tmp_path, image):
    test = "PYTEST_PLUGINS= pytest --junitxml=report.xml"
    with judging(tmp_path, confined=False, test=test, **image.keys) as judge:
        assert judge.criteria.targets == {"tests.test_answer::test_answer"}
        assert judge(FIX).passed
        assert "F821" in judge({"oracle.py": "def answer(): return nothing\n"}).rejected


@external
def test_a_whole_run_solves_it(tmp_path, image):
    repo = ORACLE | {"oracle.py": "def answer():\n    return 40 - 2\n"}
    task = task_folder(tmp_path, repo, settings=image.keys)
    result = evo.run(task=str(task), sandbox="none", tracking="none", window=1, budget={"candidates": 12})
    assert result.solved


@external
@pytest.mark.parametrize("how", ["time", "cancelled"])
def test_the_work_inside_has_ended_when_a_run_returns(tmp_path, image, how):
    through = Through(tuple(image.keys["through"].split()), str(image.mount), INSIDE)
    box = BoxThrough(
        "none", Profile(write(tmp_path / "repo", {"a": ""}), tmp_path / "scratch", through=through)
    )
    lock = tmp_path / "repo/lock"

    async def run():
        argv = ["flock", "lock", "sh", "-c", "trap '' TERM; sleep 100"]
        job = asyncio.create_task(box.run(argv, timeout=2 if how == "time" else 100))
        while not (lock.exists() or job.done()):
            await asyncio.sleep(0.05)
        if how == "cancelled":
            job.cancel()
        (ending,) = await asyncio.gather(job, return_exceptions=True)
        await box.close()
        return ending

    ending = asyncio.run(run())
    assert ending.exceeded == "time" if how == "time" else isinstance(ending, asyncio.CancelledError)
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_an_engine_that_fails_is_no_failing_test(tmp_path):
    through = Through(("sh", "-c", "echo The daemon is down; exit 1"), "/testbed", INSIDE)
    box = BoxThrough("none", Profile(tmp_path / "repo", tmp_path / "scratch", through=through))
    with pytest.raises(SandboxError, match="The daemon is down"):
        asyncio.run(box.run(["true"], timeout=30))
    asyncio.run(box.close())


def test_a_task_runs_no_host_command_until_the_user_allows_it(tmp_path):
    task = task_folder(tmp_path, ORACLE, settings={"through": f"touch {tmp_path}/ran {{repo}} {{scratch}}"})
    with pytest.raises(InputError, match=r"(?s)touch .*sandbox=none"):
        evo.run(task=str(task), tracking="none")
    with pytest.raises(InputError, match="sandbox=none"), judging(tmp_path, None):
        pass
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"through": "engine {repo}"}, "must mount {scratch}"),
        ({"through": "engine '{repo} {scratch}"}, "No closing quotation"),
        ({"through": "no-such-engine {repo} {scratch}"}, "no-such-engine: No such file"),
        ({"through": "engine {repo} {scratch}", "setup": "true"}, "cannot go with"),
        pytest.param(
            {"through": "env A={repo} sh -c 'cd $0; exec \"$@\"' {scratch}"}, "is not mounted", marks=external
        ),
        pytest.param(
            {"through": "env A={repo} B={scratch}", "python": "/no/python"}, "no interpreter", marks=external
        ),
        pytest.param(
            {"through": "env A={repo} B={scratch}", "python": "/bin/true"}, "--junitxml", marks=external
        ),
    ],
)
def test_a_command_that_cannot_serve_is_refused(tmp_path, settings, words):
    with pytest.raises(InputError, match=words), judging(tmp_path, confined=False, **settings):
        pass


def test_only_the_mount_point_itself_is_taken_for_the_repository(tmp_path):
    scrubber = Scrubber(Profile(tmp_path / "repo", tmp_path / "scratch", through=Through((), "/app", INSIDE)))
    others = "/envs/app/lib.py /apple/a.py http://app/a"
    assert scrubber.relative(f"/app/app/a.py file:///app/b.js {others}") == f"app/a.py b.js {others}"
