"""The loop, in whole runs against a stand-in provider."""

import json
import signal
import subprocess
import sys
import threading

import pytest

import evo
from evo.agents.tools import ToolUse
from evo.agents.tools.agent import LAST_CALL, REMINDER
from evo.core.errors import EvoError
from evo.journal.records import Proposed
from tests.standin import Response, StandIn
from tests.tasks import command, evo_command, records, task_folder, write

CART = ("edit", {"path": "shop/cart.py", "old": "amount -= price", "new": "amount += price"})
TAX = ("edit", {"path": "shop/tax.py", "old": "amount - amount", "new": "amount + amount"})
READ, TEST = ("read", {"path": "shop/cart.py"}), ("test", {})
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
    agent = {f"model.{key}": value for key, value in model.items()} | more.pop("agent", {})
    task = task_folder(tmp_path / "task", hidden={"tests/test_more.py": "def test_it(): assert 'unseen'\n"})
    usual = {"task": str(task), "out": str(tmp_path / "run"), "models": "tools", "review": "none"}
    usual |= {"tracking": "none", "window": 1, "budget.candidates": 1, "strategy": "refine"}
    return usual | {f"models.fast.{key}": value for key, value in agent.items()} | more


def results(tmp_path):
    return [each.result for each in records(tmp_path / "run", ToolUse)]


@pytest.mark.parametrize("calling", ["native", "markers"])
def test_a_model_reads_edits_and_tests_its_way_to_a_fix(tmp_path, calling):
    with StandIn(playing([READ, ("grep", {}), ("read", {"file": "x"})], [CART, TEST], [TAX, TEST])) as server:
        result = evo.run(**keys(tmp_path, server, agent={"calling": calling}))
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
        assert evo_command("resume", tmp_path / "run").returncode == 0
    assert [turn_of(each) for each in server.requests] == [0, 1, 2, 2, 3]
    assert server.requests[2] == server.requests[3]
    assert [each.tool for each in records(tmp_path / "run", ToolUse)] == ["edit", "test", "edit"]
    assert json.loads((tmp_path / "run/result.json").read_text())["solved"]


@pytest.mark.parametrize("limit", [{"max_calls": 2}, {"max_conversation": 3000}])
def test_at_a_limit_the_model_is_warned_and_its_edits_stand(tmp_path, limit):
    long = ("create", {"path": "shop/notes.py", "content": "# " + "x" * 3000})
    with StandIn(playing([CART, long], [TAX, READ], [READ])) as server:
        assert evo.run(**keys(tmp_path, server, agent=limit)).solved
    assert [LAST_CALL in json.dumps(each) for each in server.requests] == [False, True]
    assert results(tmp_path)[-1].startswith("Not run")


def test_the_edits_of_a_turn_that_the_budget_cuts_short_are_judged(tmp_path):
    dear = Response(calls=[CART], usage={"prompt_tokens": 3000, "completion_tokens": 4000})
    with StandIn(lambda _: dear) as server:
        result = evo.run(**keys(tmp_path, server, **{"budget.usd": 0.02, "budget.candidates": 5}))
    assert (result.stop_reason, len(server.requests), result.best.tests_passed) == ("usd", 1, 2)
    assert len(records(tmp_path / "run", Proposed)) == 1


def test_a_model_that_only_talks_is_reminded_once(tmp_path):
    with StandIn(playing()) as server:
        evo.run(**keys(tmp_path, server))
    assert [each["messages"][-1]["content"] == REMINDER for each in server.requests] == [False, True]
    assert "no file changed" in records(tmp_path / "run", Proposed)[0].reason


def test_a_planner_sees_the_unpatched_code_and_cannot_edit(tmp_path):
    with StandIn(playing([CART, READ])) as server:
        evo.run(**keys(tmp_path, server, agent={"tools": ["read", "edit"]}, **{"plan.only": True}))
    assert [tool["function"]["name"] for tool in server.requests[0]["tools"]] == ["read"]
    refused, read = results(tmp_path)
    assert "no tool 'edit'" in refused
    assert "amount -= price" in read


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
