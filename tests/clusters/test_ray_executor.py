"""`executor=ray` on a real cluster, one of whose nodes sees none of the driver's files."""

import json
import signal

import pytest

from tests.clusters.cluster import findings
from tests.end_to_end.test_wishes import APP, FAILS, HEALTH, WISH
from tests.tasks import SHOP, task_folder

pytestmark = pytest.mark.external

HIDDEN = {"tests/test_hidden.py": "from shop.cart import total\ndef test_one(): assert total([4]) == 4\n"}
SIGNALS = {
    "tests/test_signals.py": "import signal\ndef test_free(): assert not signal.pthread_sigmask(0, [])\n"
}
NO_NAMESPACES = """exec unshare -Ur sh -c 'echo 0 >/proc/sys/user/max_user_namespaces; exec "$@"' sh "$@\""""


@pytest.fixture(scope="module")
def keys(cluster):
    settings = {"setup": "echo set-up >stamp"}
    task = task_folder(cluster.private / "shop", SHOP | SIGNALS, hidden=HIDDEN, settings=settings)
    secrets = [task / "hidden", cluster.folder / "ray", cluster.folder / "home/.ray"]
    return [
        *("run", f"task={task}", "tracking=none", "stop=budget", "budget.candidates=24"),
        "+cascade.watch._target_=watching.Watch",
        f"+cascade.watch.secrets={json.dumps(list(map(str, secrets)))}",
    ]


@pytest.fixture(scope="module")
def local(cluster, keys):
    run = cluster.evo(*keys, "out=local", "workers=2")
    assert run.status() == 0, run.output
    found = findings(cluster.private / "local")
    assert any(getattr(each, "provisional", False) for each in found.values()), "No shortcut was taken."
    return found


def test_the_nodes_share_the_work_in_their_sandboxes_and_find_what_one_machine_finds(
    cluster, head, far, keys, local
):
    weak = cluster.add_node("weak", first=NO_NAMESPACES)
    for node in (head, far):
        (node.tmp / "hold").touch()
    run = cluster.evo(*keys, "executor=ray", "out=spread")
    run.until(lambda: head.visits() and far.visits() and "is not used. Its best sandbox is" in run.output)
    for node in (head, far):
        (node.tmp / "hold").unlink()
    status = run.status()
    weak.kill()

    assert status == 0, run.output
    assert findings(cluster.private / "spread") == local
    assert not weak.visits()
    for node in (head, far):
        visits = node.visits()
        assert len(visits) > 1
        assert len({tuple(each["copies"]) for each in visits}) == 1
        assert len({each["workspace"] for each in visits}) < len(visits)
        for each in visits:
            assert (each["sandbox"], each["read"]) == ("namespaces", ["set-up"])
            assert each["sees_task"] == (node is head)
        assert list(node.tmp.glob("cache/evo/setup/*/done"))
        assert not node.leftovers()


def test_a_node_whose_benches_break_is_dropped_and_no_candidate_is_blamed(cluster, head, far, keys, local):
    (head.tmp / "hold").touch()
    (far.tmp / "break").touch()
    run = cluster.evo(*keys, "executor=ray", "out=sick")
    run.until(lambda: "is not used. Cannot prepare a workspace" in run.output)
    (head.tmp / "hold").unlink()
    status = run.status()
    far.kill()

    assert status == 0, run.output
    assert findings(cluster.private / "sick") == local
    assert "could not delete its evo-run-* folder of temporary files: [Errno 16]" in run.output


def test_a_node_that_tests_otherwise_is_not_used_and_ctrl_c_ends_the_work_on_the_others(
    cluster, head, far, keys
):
    fussy = "import os\ndef test_language(): assert os.environ.get('LANGUAGE') != 'far'\n"
    task = task_folder(cluster.private / "fussy", SHOP | {"tests/test_fussy.py": fussy})
    (head.tmp / "hang").touch()
    run = cluster.evo(*keys, f"task={task}", "executor=ray", "out=stopped")
    run.until(lambda: "test_language passes here, but not there" in run.output and head.visits())
    run.until((head.tmp / "hanging").exists)
    assert head.sandboxes()
    run.send(signal.SIGINT)

    assert run.status() == 1
    assert json.loads((cluster.private / "stopped/result.json").read_text())["stop_reason"] == "interrupted"
    assert "Traceback" not in run.output
    assert not far.visits()
    assert not head.leftovers()
    assert not far.leftovers()


def test_a_node_that_dies_during_an_evaluation_changes_nothing(cluster, head, far, keys, local):
    (head.tmp / "hold").touch()
    (far.tmp / "hang").touch()
    run = cluster.evo(*keys, "executor=ray", "out=bereaved")
    run.until((far.tmp / "hanging").exists)
    far.kill()
    (head.tmp / "hold").unlink()

    assert run.status() == 0, run.output
    assert "Its evaluations are done again" in run.output
    assert far.visits()[0]["candidate"] in {each["candidate"] for each in head.visits()}
    assert findings(cluster.private / "bereaved") == local


def test_an_address_at_which_nothing_answers_is_refused(cluster, keys):
    run = cluster.evo(*keys, "executor=ray", "executor.address=127.0.0.1:9", "out=nowhere")

    assert run.status() == 2
    assert "No Ray cluster answers at 127.0.0.1:9" in run.output
    assert not (cluster.private / "nowhere").exists()


def test_model_written_tests_reach_the_nodes(cluster, head, far):
    task = task_folder(cluster.private / "wish", APP, goal=WISH)
    replies = f"models.fast.replies={{reproduce:'{FAILS}',propose:'{HEALTH}'}}"
    keys = (
        "models=scripted",
        replies,
        "review=none",
        "window=2",
        "tracking=none",
        "executor=ray",
        "out=wished",
    )
    run = cluster.evo("run", f"task={task}", *keys, "ci=true")
    assert run.status() == 0, run.output
    assert "3 of 3 tests pass" in run.output
