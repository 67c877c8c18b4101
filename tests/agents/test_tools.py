"""The loop against a stand-in provider, in whole runs and on the toy task."""

import json
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

import evo
from evo.agents.tools import ToolsAgent, ToolUse
from evo.agents.tools.agent import LAST_CALL, REMINDER
from evo.conformance import toy
from evo.core.errors import EvoError
from evo.journal.records import Proposed
from evo.models import ApiModel
from evo.operators import make_plan
from evo.runtime import Budget
from evo.strategies import Refine
from tests.standin import Response, StandIn
from tests.strategies.bench import all_on_but
from tests.tasks import command, prompt, records, task_folder, write

CART = ("edit", {"path": "shop/cart.py", "old": "amount -= price", "new": "amount += price"})
TAX = ("edit", {"path": "shop/tax.py", "old": "amount - amount", "new": "amount + amount"})
READ, TEST = ("read", {"path": "shop/cart.py"}), ("test", {})
SET_A, SET_B = (("edit", {"path": "m.py", "old": f"{name} = 0", "new": f"{name} = 1"}) for name in "ab")
LOOK = ("read", {"path": "m.py"})
SERVER = """\
import os, sys, time
from mcp.server.mcpserver import MCPServer

server = MCPServer("notes")

@server.tool()
def look(path: str, times: int = 1) -> str:
    "Read any file."
    try:
        return open(path).read() * times
    except OSError:
        return "unreadable"

@server.tool()
def about() -> str:
    return f"{os.getcwd()}/shop {os.environ['NOTES_TOKEN']} {os.environ.get('OTHER_KEY')}"

@server.tool()
def crash() -> str:
    os._exit(1)

server.run()
"""


def turn_of(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def as_markers(calls):
    tags = [(name, "".join(f"<{k}>{v}</{k}>\n" for k, v in given.items())) for name, given in calls]
    return "".join(f'<call tool="{name}">\n{arguments}</call>\n' for name, arguments in tags)


def playing(*script):
    """A model that makes the calls of `script`, a list for each reply, and then says that it is done."""

    def answer(request):
        if turn_of(request) >= len(script):
            return "Done."
        calls = script[turn_of(request)]
        return Response(calls=calls) if "tools" in request else as_markers(calls)

    return answer


def keys(tmp_path, server, **more):
    model = {"name": "small", "api_base": server.url, "price": [1, 2]}
    task = task_folder(tmp_path / "task", hidden={"tests/test_more.py": "def test_it(): assert 'unseen'\n"})
    usual = {"task": str(task), "out": str(tmp_path / "run"), "models": "tools", "review": "none"}
    usual |= {"tracking": "none", "window": 1, "budget.candidates": 1, "strategy": "refine"}
    return usual | {f"models.fast.model.{key}": value for key, value in model.items()} | more


def toy_run(tmp_path, server, budget=None, strategy=None, **keys):
    """One turn, with the switches a and b left to set."""
    agent = ToolsAgent("tools", ApiModel("small", "endpoint", server.url, None, False, (1, 2)), **keys)
    strategy, budget = strategy or Refine(minimise=False), budget or Budget(candidates=1)
    return toy.play(tmp_path / "run", strategy, agent, budget, files=all_on_but("ab"), width=1)


def results(tmp_path):
    return [each.result for each in records(tmp_path / "run", ToolUse)]


def test_a_model_reads_edits_and_tests_its_way_to_a_fix(tmp_path):
    with StandIn(playing([READ, ("grep", {}), ("read", {"file": "x"})], [CART, TEST], [TAX, TEST])) as server:
        result = evo.run(**keys(tmp_path, server))
    assert (result.solved, result.spent.model_calls) == (True, 4)
    read, unknown, wrong, _, first, _, second = shown = results(tmp_path)
    assert "amount -= price" in read
    assert "no tool 'grep'" in unknown
    assert "file is not a known key" in wrong
    assert first.startswith("2 of 3 tests pass.")
    assert "test_tax" in first
    assert second == "3 of 3 tests pass."
    last = json.dumps(server.requests[-1])
    assert all(json.dumps(each)[1:-1] in last for each in shown)
    assert "fetch" not in last
    assert str(tmp_path) not in last


def test_a_model_with_no_function_calls_does_the_same_by_markers(tmp_path):
    with StandIn(playing([LOOK, ("grep", {}), ("read", {"file": "x"})], [SET_A, SET_B, TEST])) as server:
        assert toy_run(tmp_path, server, calling="markers").stop_reason == "solved"
    assert not any("tools" in each for each in server.requests)
    read, unknown, wrong, _, _, tested = shown = results(tmp_path)
    assert ("a = 0" in read, "no tool 'grep'" in unknown, "not a known key" in wrong) == (True, True, True)
    assert tested == "6 of 6 tests pass."
    assert all(each in prompt(server.requests[-1]) for each in shown)


def test_a_run_that_is_killed_in_mid_turn_repeats_no_call_of_model_or_tool(tmp_path):
    reached, script = threading.Event(), playing([CART], [TEST], [TAX])

    def answer(request):
        if turn_of(request) == 2 and not reached.is_set():
            reached.set()
            return Response(delay=600)
        return script(request)

    with StandIn(answer) as server:
        overrides = [f"{key}={value}" for key, value in keys(tmp_path, server).items()]
        with subprocess.Popen(command("run", *overrides)) as process:
            assert reached.wait(120)
            process.send_signal(signal.SIGKILL)
        assert evo.resume(tmp_path / "run").solved
    assert [turn_of(each) for each in server.requests] == [0, 1, 2, 2, 3]
    assert server.requests[2] == server.requests[3]
    assert [each.tool for each in records(tmp_path / "run", ToolUse)] == ["edit", "test", "edit"]


@pytest.mark.parametrize("limit", [{"max_calls": 2}, {"max_conversation": 3000}])
def test_at_a_limit_the_model_is_warned_and_its_edits_stand(tmp_path, limit):
    long = ("create", {"path": "notes.py", "content": "# " + "x" * 3000})
    with StandIn(playing([SET_A, long], [SET_B, LOOK], [LOOK])) as server:
        assert toy_run(tmp_path, server, **limit).stop_reason == "solved"
    assert [LAST_CALL in json.dumps(each) for each in server.requests] == [False, True]
    assert results(tmp_path)[-1].startswith("Not run")


def test_the_edits_of_a_turn_that_the_budget_cuts_short_are_judged(tmp_path):
    dear = Response(calls=[SET_A], usage={"prompt_tokens": 3000, "completion_tokens": 4000})
    with StandIn(lambda _: dear) as server:
        played = toy_run(tmp_path, server, Budget(candidates=5, usd=0.02))
    assert (played.stop_reason, len(server.requests), played.winner.evaluation.failing) == ("usd", 1, {"b"})
    assert len(records(tmp_path / "run", Proposed)) == 1


def test_a_model_that_only_talks_is_reminded_once(tmp_path):
    with StandIn(playing()) as server:
        toy_run(tmp_path, server)
    assert [each["messages"][-1]["content"] == REMINDER for each in server.requests] == [False, True]
    assert "no file changed" in records(tmp_path / "run", Proposed)[0].reason


async def plan_only(run, start):
    await make_plan(run, start)
    return start


def test_a_planner_sees_the_unpatched_code_and_cannot_edit(tmp_path):
    with StandIn(playing([SET_A, LOOK])) as server:
        toy_run(tmp_path, server, strategy=SimpleNamespace(search=plan_only), tools=("read", "edit"))
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == ["read"]
    refused, read = results(tmp_path)
    assert "no tool 'edit'" in refused
    assert "a = 0" in read


def test_an_mcp_server_is_called_in_a_sandbox_and_its_key_is_blanked(tmp_path, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", "open-sesame")
    monkeypatch.setenv("OTHER_KEY", "not-for-it")
    write(tmp_path / "notes", {"server.py": SERVER})
    notes = {"command": [sys.executable, str(tmp_path / "notes/server.py")], "keys": ["NOTES_TOKEN"]}
    script = [
        ("notes__look", {"path": "shop/tax.py", "times": 2}),
        ("notes__look", {"path": str(tmp_path / "task/hidden/tests/test_more.py")}),
        ("notes__look", {}),
        ("notes__crash", {}),
        ("notes__about", {}),
    ]
    with StandIn(playing(script)) as server:
        evo.run(**keys(tmp_path, server, **{"+models.fast.servers.notes": notes}))
    twice, hidden, wrong, crashed, about = results(tmp_path)
    assert (twice.count("def with_tax"), hidden, about) == (2, "unreadable", "shop [secret] None")
    assert wrong.startswith("Error:")
    assert "gave no answer" in crashed
    assert "Read any file." in json.dumps(server.requests[0]["tools"])
    assert '"kind":"ToolList"' in (tmp_path / "run/journal.jsonl").read_text()


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"models.fast.hosts": ["https://a.org/docs"]}, "hosts cannot hold"),
        ({"models.fast.model.provider": "anthropic"}, "ANTHROPIC_API_KEY"),
        ({"models.fast.tools": ["raed"]}, "Did you mean 'read'"),
        ({"+models.fast.servers.x": {"command": "no-such-program"}}, "not installed"),
        ({"+models.fast.servers.x": {"command": "true", "key": []}}, r"\(key\) cannot"),
        ({"+models.fast.servers.x": {"command": "sh -c 'echo no luck >&2'"}}, "(?s)servers.x: .*no luck"),
    ],
)
def test_wrong_keys_stop_the_run_before_any_call(tmp_path, wrong, said):
    with StandIn(playing()) as server, pytest.raises(EvoError, match=said):
        evo.run(**keys(tmp_path, server, **wrong))
    assert not server.requests
