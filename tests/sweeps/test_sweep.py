import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import psutil
import pytest

import evo
from evo.cli import main
from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.journal.roster import read_roster
from evo.sweeps import Sweep, View
from tests.standin import Response, StandIn
from tests.tasks import FIX_CART, FIX_TAX, SHOP, command, endpoint, evo_command, write


@pytest.fixture
def shop():
    return write(Path("shop"), SHOP)


def results(root):
    return [json.loads(file.read_text()) for file in sorted(Path(root).glob("*/result.json"))]


def bought(server):
    return Counter(json.dumps(request, sort_keys=True) for request in server.requests)


def test_a_sweep_typed_again_buys_nothing_and_a_new_seed_runs_alone(shop, capsys):
    with StandIn(lambda _: FIX_CART + FIX_TAX) as server:
        keys = ["run", "-m", "task=shop", *endpoint(server), "window=1", "sweep.jobs=1"]
        assert main([*keys, "seed=0,1"]) == 0
        assert main([*keys, "seed=0,1"]) == 0
        assert len(server.requests) == 2
        capsys.readouterr()
        assert main([*keys, "seed=0,1,2"]) == 0
        assert len(server.requests) == 3
    (root,) = Path("runs").iterdir()
    assert [(each["seed"], each["solved"]) for each in results(root)] == [(0, True), (1, True), (2, True)]
    said = capsys.readouterr().out
    assert ("shop seed=2: solved" in said, "seed=1" in said, "3 solved" in said) == (True, False, True)
    assert (root / "report.html").exists()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_sweep_leaves_no_process_and_goes_on_where_it_was(shop, ending):
    hanging, calls = threading.Semaphore(0), Counter()

    def answer(request):
        calls["all"] += 1
        if calls["all"] > 3 and not calls["stopped"]:
            hanging.release()
            calls[json.dumps(request, sort_keys=True)] = 1
            return Response(delay=600)
        return "No idea."

    with StandIn(answer) as server:
        keys = ["run", "-m", "task=shop", *endpoint(server), "window=1", "budget.candidates=2", "out=sweep"]
        keys += ["seed=0,1,2", "sweep.jobs=2"]
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "start_new_session": True}
        with subprocess.Popen(command(*keys), **options) as process:
            assert hanging.acquire(timeout=120)
            assert hanging.acquire(timeout=120)
            assert "Another process is running" in evo_command(*keys).stderr
            family = psutil.Process(process.pid).children(recursive=True)
            (os.killpg if ending == signal.SIGINT else os.kill)(process.pid, ending)  # As Ctrl-C does.
            said = process.stderr.read().decode()
        alive = psutil.wait_procs(family, timeout=20)[1]
        assert not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
        if ending != signal.SIGKILL:
            assert (
                said
                == f"evo: Interrupted. The sweep is saved in {Path.cwd()}/sweep. The same keys continue it.\n"
            )
            assert [each["stop_reason"] for each in results("sweep")].count("interrupted") == 2
        calls["stopped"] = 1
        assert main(keys) == 0
    assert [each["spent"]["model_calls"] for each in results("sweep")] == [2, 2, 2]
    assert {request for request, times in bought(server).items() if times > 1} == calls.keys() - {
        "all",
        "stopped",
    }


FAULTY = """
import os

class Crashes:
    async def search(self, run, start):
        os._exit(9)

class Raises:
    async def search(self, run, start):
        raise ZeroDivisionError
"""


def test_a_failed_job_stops_no_other_and_every_failure_is_listed(shop):
    write(Path(), {"faulty.py": FAULTY})
    keys = [
        "task=nowhere,shop",
        "strategy=faulty.Crashes,faulty.Raises,refine",
        "tracking=none",
        "out=my sweep",
    ]
    done = evo_command("run", "-m", *keys, env={"PYTHONPATH": "."})
    assert done.returncode == 2
    for cause in ("'nowhere' is neither", "Its process died", "raise ZeroDivisionError"):
        assert done.stderr.count(cause) == 1
    assert [bool(job.error) for job in read_roster(Path("my sweep")).jobs] == 5 * [True] + [False]
    assert Counter(evo.load("my sweep").runs["status"]) == {"failed": 5, "finished": 1}


def test_the_cap_is_never_passed_and_cuts_no_run_short(shop, capsys):
    usage = {"prompt_tokens": 1000, "completion_tokens": 4000}
    with StandIn(lambda _: Response(text="No idea.", usage=usage)) as server:
        keys = [
            "run",
            "-m",
            "task=shop",
            *endpoint(server),
            "models.strong.name=null",
            "window=1",
            "out=sweep",
        ]
        keys += ["seed=range(4)", "budget.candidates=2", "sweep.jobs=1"]
        assert main([*keys, "sweep.usd=1"]) == 2
        assert main(["run", "task=shop", *endpoint(server), "budget.usd=1", "sweep.usd=0"]) == 2
        assert main([*keys, "sweep.usd=0.01", "budget.usd=0.03"]) == 2
        assert "needs budget.usd" in capsys.readouterr().err
        keys += ["budget.usd=0.03"]

        assert main([*keys, "sweep.usd=0.07", "--dry-run"]) == 0
        assert "at worst $0.1200, which sweep.usd holds to $0.0700" in capsys.readouterr().out
        assert (server.requests, Path("sweep").exists()) == ([], False)

        assert main([*keys, "sweep.usd=0.07"]) == 1
        assert "1 job did not start" in capsys.readouterr().err
        assert [each["spent"]["usd"] for each in results("sweep")] == pytest.approx(3 * [0.018])
        assert Counter(evo.load("sweep").runs["status"]) == {"finished": 3, "not started": 1}
        assert main([*keys, "sweep.usd=0.07", "seed=3"]) == 1  # The earlier seeds still count.
        assert main([*keys, "sweep.usd=0.09"]) == 0
        assert len(server.requests) == 8


SCRIPT = """
import evo

def hand_in(start):
    return start  # {}

class Idle:
    async def search(self, run, start):
        return hand_in(start)

study = evo.sweep(task="shop", strategy=[Idle, "refine"], budget={{"candidates": 0}}, tracking="none")
print(*study.runs["status"], len(set(study.runs["label"])))
"""


def test_new_code_in_a_scripts_class_is_a_new_setting_and_the_others_are_kept(shop):
    for version in (1, 2):
        write(Path(), {"script.py": SCRIPT.format(version)})
        said = subprocess.check_output([sys.executable, "script.py"], text=True)
        assert said.split() == (version + 1) * ["finished"] + [str(version + 1)]


def test_all_jobs_meet_the_same_task_or_none(shop):
    def plan():
        return Sweep(
            Composer(["task=shop", "seed=0,1", "tracking=none", "budget.candidates=0", "sweep.jobs=1"])
        )

    class Meddler(View):
        def started(self, planned):
            write(shop, {"log.txt": "a line"} if planned.job.seed else {})

    sweep = plan()
    sweep.run(Meddler())
    first, second = sweep.outcomes.values()
    assert (first.error, "Its newest file is log.txt" in second.error) == (None, True)
    with pytest.raises(InputError, match="The task shop has changed"):
        plan()
    (shop / "log.txt").unlink()
    assert [each.job.seed for each in plan().left] == [1]
