import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from itertools import count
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
from tests.tasks import SHOP, command, endpoint, write


@pytest.fixture
def shop():
    return write(Path("shop"), SHOP)


def results(root):
    return [json.loads(file.read_text()) for file in sorted(Path(root).glob("*/result.json"))]


def bought(server):
    return Counter(json.dumps(request, sort_keys=True) for request in server.requests)


def test_a_stopped_sweep_leaves_no_process_and_goes_on_where_it_was(shop, capsys):
    hanging, over, lost = threading.Semaphore(0), threading.Event(), set()
    calls = count(1)

    def answer(request):
        if next(calls) <= 3 or over.is_set():
            return "No idea."
        lost.add(json.dumps(request, sort_keys=True))
        hanging.release()
        return Response(delay=600)

    def stopped(end):
        """What the command says when it is ended while two jobs wait for their replies."""
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "start_new_session": True}
        with subprocess.Popen(command(*keys, "sweep.jobs=2"), **options) as process:
            assert hanging.acquire(timeout=120)
            assert hanging.acquire(timeout=120)
            assert main(keys) == 2
            assert "Another process is running" in capsys.readouterr().err
            family = psutil.Process(process.pid).children(recursive=True)
            end(process.pid)
            said = process.stderr.read().decode()
        alive = psutil.wait_procs(family, timeout=20)[1]
        assert not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
        return said

    with StandIn(answer) as server:
        keys = ["run", "-m", "task=shop", *endpoint(server), "window=1", "budget.candidates=2", "out=sweep"]
        keys += ["seed=0,1,2"]
        said = stopped(lambda pid: os.killpg(pid, signal.SIGINT))  # As Ctrl-C does.
        saved = f"The sweep is saved in {Path.cwd()}/sweep. The same keys continue it."
        assert said == f"evo: Interrupted. {saved}\n"
        assert [each["stop_reason"] for each in results("sweep")].count("interrupted") == 2
        stopped(lambda pid: os.kill(pid, signal.SIGKILL))
        over.set()
        assert main([*keys, "sweep.jobs=1"]) == 0
    assert [each["spent"]["model_calls"] for each in results("sweep")] == [2, 2, 2]
    assert {request for request, times in bought(server).items() if times > 1} == lost


FAULTY = """
import os

class Crashes:
    async def search(self, run, start):
        os._exit(9)

class Raises:
    async def search(self, run, start):
        raise ZeroDivisionError
"""


def test_a_failed_job_stops_no_other_and_every_failure_is_listed(shop, monkeypatch, capsys):
    monkeypatch.syspath_prepend(write(Path.cwd(), {"faulty.py": FAULTY}))
    keys = ["task=nowhere,shop", "strategy=faulty.Crashes,faulty.Raises,refine", "sweep.jobs=1"]
    assert main(["run", "-m", *keys, "tracking=none", "out=my sweep"]) == 2
    said = capsys.readouterr()
    for cause in ("'nowhere' is neither", "Its process died", "raise ZeroDivisionError"):
        assert said.err.count(cause) == 1
    assert "shop strategy=refine seed=0: solved" in said.out
    assert "1 solved · 5 failed" in said.out
    assert [bool(job.error) for job in read_roster(Path("my sweep")).jobs] == 5 * [True] + [False]
    assert Counter(evo.load("my sweep").runs["status"]) == {"failed": 5, "finished": 1}


def test_the_cap_is_never_passed_and_a_sweep_typed_again_buys_only_what_is_left(shop, capsys):
    usage = {"prompt_tokens": 1000, "completion_tokens": 4000}
    with StandIn(lambda _: Response(text="No idea.", usage=usage)) as server:
        keys = ["run", "-m", "task=shop", *endpoint(server), "models.strong.name=null", "window=1"]
        keys += ["seed=range(3)", "budget.candidates=2", "sweep.jobs=1"]
        assert main([*keys, "sweep.usd=1"]) == 2
        assert main(["run", "task=shop", *endpoint(server), "budget.usd=1", "sweep.usd=0"]) == 2
        assert main([*keys, "sweep.usd=0.01", "budget.usd=0.03"]) == 2
        assert "needs budget.usd" in capsys.readouterr().err
        keys += ["budget.usd=0.03"]

        assert main([*keys, "sweep.usd=0.05", "--dry-run"]) == 0
        assert "at worst $0.0900, which sweep.usd holds to $0.0500" in capsys.readouterr().out
        assert (server.requests, Path("runs").exists()) == ([], False)

        assert main([*keys, "sweep.usd=0.05"]) == 1
        assert "1 job did not start" in capsys.readouterr().err
        (root,) = Path("runs").iterdir()
        assert [each["spent"]["usd"] for each in results(root)] == pytest.approx(2 * [0.018])
        assert Counter(evo.load(root).runs["status"]) == {"finished": 2, "not started": 1}

        assert main([*keys, "sweep.usd=0.05", "seed=7", "--dry-run"]) == 0  # The earlier seeds still count.
        assert "holds to $0.0140" in capsys.readouterr().out
        assert main([*keys, "sweep.usd=0.07", "seed=0,1,7"]) == 0
    said = capsys.readouterr().out
    assert ("shop seed=7: not solved" in said, "seed=1" in said, len(server.requests)) == (True, False, 6)
    assert (root / "report.html").exists()


SCRIPT = """
import evo

class Idle:
    async def search(self, run, start):
        return hand_in(start)

def sweep():
    keys = {"budget": {"candidates": 0}, "sweep": {"jobs": 1}, "tracking": "none"}
    runs = evo.sweep(task="shop", strategy=[Idle, "refine"], **keys).runs
    print(*runs["status"], len(set(runs["label"])))

def hand_in(start):
    return start

sweep()

def hand_in(start):
    return start  # Edited.

sweep()
"""


def test_new_code_in_a_scripts_class_is_a_new_setting_and_the_others_are_kept(shop):
    write(Path(), {"script.py": SCRIPT})
    said = subprocess.check_output([sys.executable, "script.py"], text=True)
    assert said.splitlines() == ["finished finished 2", "finished finished finished 3"]


def test_a_lane_and_a_dry_run_load_no_library_of_the_report():
    probe = "import sys, evo.cli.sweeps; print({'matplotlib', 'pandas', 'scipy'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"


def test_all_jobs_meet_the_same_task_or_none(shop):
    def plan():
        return Sweep(
            Composer(["task=shop", "seed=0,1", "tracking=none", "budget.candidates=0", "sweep.jobs=1"])
        )

    class Meddler(View):
        def started(self, planned):
            write(shop, {"log.txt": "a line"} if planned.job.seed else {})

        def ended(self, planned, outcome):
            assert read_roster(sweep.root).jobs[planned.job.seed].error == outcome.error

    sweep = plan()
    sweep.run(Meddler())
    first, second = sweep.outcomes.values()
    assert (first.error, "Its newest file is log.txt" in second.error) == (None, True)
    with pytest.raises(InputError, match="The task shop has changed"):
        plan()
    (shop / "log.txt").unlink()
    assert [each.job.seed for each in plan().left] == [1]
