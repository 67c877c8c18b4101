"""Sweeps through Hydra's launchers: Ray's on a real cluster, and submitit's with a stand-in for Slurm."""

import os
import signal

import pytest

from evo.journal.roster import read_roster
from tests.clusters.cluster import findings
from tests.tasks import task_folder, write

pytestmark = pytest.mark.external

SLURM = {
    "sbatch": """\
#!/bin/bash
here=$(dirname "$0")
cp "$1" "$here/script-$$"
export SLURM_JOB_ID=$$ SLURM_NTASKS=1 SLURM_JOB_NUM_NODES=1 SLURM_NODEID=0 SLURM_PROCID=0 SLURM_LOCALID=0
job() { sleep 1; bash "$here/script-$$" && echo "$$|COMPLETED|node" >&3 || echo "$$|FAILED|node" >&3; }
job 3>>"$here/ended" &>/dev/null &
echo "Submitted batch job $$"
""",
    "srun": """\
#!/bin/bash
while [[ $1 == --* ]]; do [[ $1 == --unbuffered ]] && shift || shift 2; done
exec "$@"
""",
    "sacct": """\
#!/bin/bash
echo "JobID|State|NodeList"; cat "$(dirname "$0")/ended" 2>/dev/null || true
""",
}


@pytest.fixture(scope="module")
def keys(cluster):
    task = task_folder(cluster.private / "market")
    watch = ["+cascade.watch._target_=watching.Watch", "+cascade.watch.after=3"]
    return [
        "run",
        "-m",
        f"task={task}",
        "seed=0,1",
        "tracking=none",
        "stop=budget",
        "budget.candidates=8",
        "window=2",
        *watch,
    ]


def runs(root):
    """By seed."""
    return {
        path.parent.name.split("-")[2]: findings(path.parent) for path in root.glob("market-*/journal.jsonl")
    }


@pytest.fixture(scope="module")
def local(cluster, keys):
    sweep = cluster.evo(*keys, "out=here", "sweep.jobs=1")
    assert sweep.status() == 0, sweep.output
    found = runs(cluster.private / "here")
    assert len(found) == 2
    return found


def test_on_ray_a_job_whose_node_dies_goes_on_from_its_journal_and_a_node_with_no_shared_disk_gets_none(
    cluster, head, far, keys, local
):
    near, root = cluster.add_node("near"), cluster.private / "rayed"
    (head.tmp / "hold").touch()
    (near.tmp / "hang").touch()
    sweep = cluster.evo(*keys, "hydra/launcher=ray", f"out={root}")
    sweep.until((near.tmp / "hanging").exists)
    near.kill()
    saved = {path: path.read_bytes() for path in root.glob("*/journal.jsonl")}
    (head.tmp / "hold").unlink()

    assert sweep.status() == 0, sweep.output
    assert runs(root) == local
    assert b'"kind":"Proposed"' in b"".join(saved.values())
    assert all(path.read_bytes().startswith(before) for path, before in saved.items())
    assert "does not see the sweep's folder" in sweep.output
    assert not far.visits()
    assert not head.leftovers()


def test_ctrl_c_has_a_job_on_ray_save_itself_and_submitit_goes_on_with_the_sweep(cluster, head, keys, local):
    root = cluster.private / "handed-on"
    (head.tmp / "hang").touch()
    sweep = cluster.evo(*keys, "hydra/launcher=ray", f"out={root}")
    sweep.until((head.tmp / "hanging").exists)
    sweep.send(signal.SIGINT)

    assert sweep.status() == 1
    (result,) = root.glob("*/result.json")
    assert '"interrupted"' in result.read_text()
    assert not head.leftovers()

    again = cluster.evo(*keys, "hydra/launcher=submitit_local", f"out={root}")
    assert again.status() == 0, again.output
    assert runs(root) == local
    assert len(list(root.glob(".submitit/*/*_result.pkl"))) == 2


def test_on_slurm_a_job_that_dies_stops_no_other(cluster, keys, local):
    root, tmp = cluster.private / "slurmed", write(cluster.folder / "slurm", SLURM | {"crash": ""})
    for name in SLURM:
        (tmp / name).chmod(0o755)
    tasks = f"task={task_folder(cluster.private / 'doomed')},{cluster.private / 'market'}"
    keys = [*keys, tasks, "seed=0", "workers=2", "hydra/launcher=submitit_slurm", f"out={root}"]
    sweep = cluster.evo(*keys, tmp=tmp, env={"PATH": f"{tmp}:{os.environ['PATH']}"})

    assert sweep.status() == 1, sweep.output
    ((name, found),) = runs(root).items()
    assert found == local[name]
    doomed, market = read_roster(root).jobs
    assert "state: FAILED" in doomed.error
    assert market.error is None
    assert [("--cpus-per-task=2" in each.read_text()) for each in tmp.glob("script-*")] == [True, True]
