"""Nothing is lost."""

import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

import psutil
import pytest

import evo
from evo import journal
from evo.core.errors import EvoError, InputError
from evo.experiment.composer import Composer
from evo.experiment.conduct import conduct
from evo.experiment.overrides import from_command_line
from evo.journal.records import Call, Proposed, Vote
from evo.strategies import Evolve
from tests.promises.shop import HIDDEN, course, fitful, keys, run, seeds
from tests.standin import Response, StandIn
from tests.tasks import command, evo_command, records, task_folder


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return task_folder(tmp_path_factory.mktemp("task") / "shop", hidden=HIDDEN)


@pytest.fixture(scope="module")
def finished(task, tmp_path_factory):
    with StandIn(fitful) as server:
        result = run(server, task, tmp_path_factory.mktemp("unbroken"))
    assert result.accepted
    assert records(result.folder, Vote)
    return result


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The temporary folder, of this process and of those that it starts."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def length(folder):
    path = Path(folder, journal.FILE_NAME)
    return path.read_bytes().count(b"\n") if path.exists() else 0


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@contextmanager
def nothing_bought_again(server, folder):
    received = {call.request.seed for call in records(folder, Call)} if length(folder) else set()
    before = len(server.requests)
    yield
    assert not received.intersection(seeds(server.requests[before:]))


def test_kills_at_random_points_lose_nothing_and_leave_nothing(task, finished, scratch):
    rng, whole = Random(0), length(finished.folder)
    points = [1, *sorted(rng.sample(range(2, whole - 10), 2))]
    signals = [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL]
    with StandIn(lambda request: Response(text=fitful(request), delay=0.05)) as server:
        arguments = ["run", *keys(server, task, "run")]
        for point, number in zip(points, signals, strict=True):
            with nothing_bought_again(server, "run"), subprocess.Popen(command(*arguments)) as process:
                wait_until(lambda point=point: length("run") >= point)
                children = psutil.Process(process.pid).children(recursive=True)
                process.send_signal(number)
            assert process.returncode == (1 if number == signal.SIGTERM else -number)
            wait_until(lambda children=children: all(map(is_gone, children)))
            arguments = ["resume", "run"]
        with nothing_bought_again(server, "run"):
            result = evo.resume("run")
    assert course(result) == course(finished)
    assert result.spent.tokens <= sum(server.billed) <= result.spent.tokens + result.spent.unconfirmed_tokens
    assert not list(scratch.iterdir())


MOMENTS = {
    "before the baseline": lambda entry, _: entry.kind == "Header",
    "in the search": lambda entry, _: entry.kind == "Call" and entry.place == "propose/5",
    "in the review": lambda entry, _: entry.place.startswith("review/"),
    "while minimising": lambda entry, before: entry.kind == "Evaluation" and "Vote" in before,
    "before the report": lambda entry, _: entry.data.get("stop_reason") == "candidates",
}


def interrupt(config, moment):
    """Start or continue the run, and press Ctrl-C twice at the first entry for which `moment` holds."""
    before, pressed = set(), []

    def press(entry):
        if not pressed and moment(entry, before):
            for _ in range(2):
                pressed.append(os.kill(os.getpid(), signal.SIGINT))
                time.sleep(0.05)
        before.add(entry.kind)

    @contextmanager
    def watch(_, folder):
        if length("run") > 1:  # It goes on from an earlier moment.
            folder.journal.listen(press)
        else:
            folder.journal.follow(press)
        yield

    with suppress(KeyboardInterrupt):
        assert conduct(config, watch=watch)[0].stop_reason == "interrupted"
    return bool(pressed)


def test_ctrl_c_twice_at_any_moment_loses_nothing_and_leaves_nothing(task, finished, scratch):
    children = set(psutil.Process().children(recursive=True))
    with StandIn(fitful) as server:
        config = Composer([*map(from_command_line, keys(server, task, "run"))], None).single()
        for name, moment in MOMENTS.items():
            with nothing_bought_again(server, "run"):
                assert interrupt(config, moment), name
            assert set(psutil.Process().children(recursive=True)) <= children, name
            assert not list(scratch.iterdir()), name
            assert signal.getsignal(signal.SIGINT) is signal.default_int_handler, name
        with nothing_bought_again(server, "run"):
            assert course(evo.resume("run")) == course(finished)


def test_a_journal_that_cannot_grow_stops_the_run_with_one_message(task, finished):
    size = 9 * (finished.folder / journal.FILE_NAME).stat().st_size // 10

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    short = ("models.fast.concurrency=1", "models.strong.concurrency=1")
    with StandIn(fitful) as server:
        done = evo_command("run", *keys(server, task, "run", *short), preexec_fn=limit)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        assert "Make room" in done.stderr
        with nothing_bought_again(server, "run"):
            assert course(evo.resume("run")) == course(finished)


@pytest.mark.external
def test_on_a_disk_that_fills_up_under_calls_in_flight_no_reply_is_bought_twice(task, finished, tmp_path):
    """It needs user namespaces, for a disk of its own."""
    (disk := tmp_path / "disk").mkdir()

    def answer(request):
        if len(server.requests) == 6:
            with suppress(OSError):
                Path(f"/proc/{process.pid}/root{disk}/filler").write_bytes(bytes(2**21))
        return Response(text=fitful(request), delay=0.1)

    with StandIn(answer) as server:
        first = shlex.join(command("run", *keys(server, task, disk / "run")))
        script = f"mount -t tmpfs -o size=1m none {disk} && {first}; cp -r {disk}/run run"
        process = subprocess.Popen(["unshare", "-Urm", "sh", "-c", script], stderr=subprocess.PIPE, text=True)
        (message,) = process.communicate()[1].splitlines()
        assert "No space left" in message
        assert course(evo.resume("run")) == course(finished)
    assert len(server.requests) == finished.spent.model_calls


def test_a_torn_last_record_is_done_again(finished):
    path = shutil.copytree(finished.folder, Path("run")) / journal.FILE_NAME
    path.write_bytes(path.read_bytes()[:-40])
    assert course(evo.resume("run")) == course(finished)


def test_a_second_process_is_refused(finished):
    shutil.copytree(finished.folder, "run")
    before, held = contents("run"), journal.Journal(Path("run"))
    done = evo_command("resume", "run")
    held.close()
    assert (done.returncode, "Another process" in done.stderr) == (2, True)
    assert contents("run") == before


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("seed=7", "differs in: seed"),
        ("models.fast.name=other", r"differs in: models\.fast\.name"),
        ("goal=Other", "differs in: goal"),
        ("budget.candidates=3", "less than"),
        ("budget.tokens=10", "less than"),
    ],
)
def test_a_refused_resume_changes_nothing(finished, key, message):
    before = contents(shutil.copytree(finished.folder, "run"))
    with pytest.raises(InputError, match=message):
        evo.resume("run", key)
    assert contents("run") == before


def test_a_run_of_another_search_is_read_and_not_continued(finished):
    file = shutil.copytree(finished.folder, Path("run")) / "journal.jsonl"
    file.write_text(re.sub(r',"search":\d+', "", file.read_text(), count=1))
    with pytest.raises(InputError, match="searches otherwise"):
        evo.resume("run")
    assert len(evo.load("run").runs) == 1


@pytest.mark.parametrize("path", ["repo/shop/tax.py", "hidden/tests/test_more.py", "TASK.md"])
def test_a_changed_task_is_refused(task, finished, path):
    before = contents(shutil.copytree(finished.folder, "run"))
    (shutil.copytree(task, Path("shop")) / path).write_text("changed = True\n")
    with pytest.raises(InputError, match=r"differs in: task\."):
        evo.resume("run", "task=shop")
    assert contents("run") == before


def test_a_finished_run_is_read_back_and_a_damaged_config_is_made_anew(task, finished):
    before = (shutil.copytree(finished.folder, Path("run")) / "result.json").read_bytes()
    Path("run/config.yaml").write_text("[")
    with pytest.raises(InputError, match="first command again"):
        evo.resume("run")
    with StandIn(fitful) as server:
        run(server, task, "run")
    evo.resume("run")
    assert (server.requests, Path("run/result.json").read_bytes()) == ([], before)


def test_a_folder_with_other_files_is_left_alone(task, tmp_path):
    (tmp_path / "best.patch").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        evo.run(task=task, out=tmp_path)
    assert contents(tmp_path) == {tmp_path / "best.patch": b"mine"}


def test_a_new_run_that_is_refused_leaves_no_folder(task):
    with pytest.raises(EvoError):
        evo.run(task=task, out="run", test="no-such-command", tracking="none")
    assert not Path("run").exists()


def fault_of_the_users(part):
    if Path(part).exists():
        raise ZeroDivisionError("My own bug.")


class OwnStrategy(Evolve):
    async def search(self, run, start):
        winner = await super().search(run, start)
        fault_of_the_users("strategy")
        return winner


@dataclass
class OwnStage:
    async def check(self, trial, evaluation):
        if evaluation.passed:
            fault_of_the_users("stage")
        return evaluation


def test_a_bug_in_a_plug_in_is_raised_as_it_is_and_loses_nothing(task, finished):
    own = f"strategy._target_={__name__}.OwnStrategy", f"+cascade.own._target_={__name__}.OwnStage"
    with StandIn(fitful) as server:
        for bug in map(Path, ("stage", "strategy")):
            bug.touch()
            with pytest.raises(ZeroDivisionError, match="can be resumed") as raised:
                run(server, task, "run", *own)
            assert raised.traceback[-1].name == "fault_of_the_users"
            assert json.loads(Path("run/result.json").read_text())["stop_reason"] == "error"
            bug.unlink()
        assert evo.resume("run").patch == finished.patch
    assert records("run", Proposed) == records(finished.folder, Proposed)
    assert len(server.requests) == finished.spent.model_calls


def test_a_run_that_came_with_a_clone_is_not_continued(tmp_path):
    keys = "task=python-bug-fix", "tracking=none", "budget.candidates=0", f"out={tmp_path / 'run'}"
    folder = evo.run(*keys).folder
    for words in (["init"], ["add", "--force", "run"]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True, capture_output=True)
    for go_on in (lambda: evo.resume(folder), lambda: evo.run(*keys)):
        with pytest.raises(InputError, match="came with the repository"):
            go_on()
