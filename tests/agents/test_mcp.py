"""The kind `mcp`, against a server on the official SDK, over stdio in the sandbox."""

import json
import uuid

import pytest

from evo.agents.mcp import McpAgent
from evo.core.errors import ProviderError
from evo.core.model import Usage
from tests.agents.peers import MEND_CART, MEND_TAX, desk_for, peer, running, turn, whole_run


def agent(*words, **keys):
    return McpAgent(name="peer", command=peer("mcp", *words), **keys)


def test_a_whole_run_is_solved_despite_junk_and_journals_the_turn():
    data = {"text": "Done.", "usage": {"input_tokens": 900, "output_tokens": 100, "cost_usd": 0.25}}
    done, [reply] = whole_run("mcp", peer("mcp", *MEND_CART, *MEND_TAX, "--junk", "--data", data))
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert (reply.text, reply.usage, reply.problem) == ("Done.", Usage(900, 100, 0.25), None)
    assert reply.actions == (
        "call work",
        "progress 1 of 2: Edited shop/cart.py",
        "progress 2 of 2: Edited shop/tax.py",
    )


def test_an_agent_that_only_answers_with_blocks_solves_a_run_at_an_unknown_cost():
    done, [reply] = whole_run("mcp", peer("mcp", "--blocks", *MEND_CART, *MEND_TAX))
    assert done.returncode == 0, done.stderr
    assert (reply.hunks, reply.usage.usd) == ((), None)


def test_a_tool_on_a_later_page_gets_the_prompt_and_the_worktree():
    arguments = {"where": {"folders": ["{root}/shop", "{other}", 3]}}
    named = agent("--tools=a,b,work", "--needs=task,where", tool="work", arguments=arguments)
    account = turn(named, desk := desk_for(named))
    where = {"folders": [f"{desk.root}/shop", "{other}", 3]}
    assert json.loads(account.text) == ["work", {"task": "Mend it.", "where": where}]


@pytest.mark.parametrize(
    ("server", "keys", "message"),
    [
        ("--tools=ask,work", {}, "Set its `tool`. Choose from: ask, work"),
        ("--tools=work", {"tool": "wrok"}, "no tool 'wrok'. Did you mean 'work'"),
        ("--needs=task,where", {}, "Set its `prompt_argument`. Choose from: task, where"),
        ("--needs=task,where", {"prompt_argument": "task"}, "also needs where"),
    ],
)
def test_keys_that_do_not_fit_the_server_name_the_remedy(server, keys, message):
    with pytest.raises(ProviderError, match=message):
        turn(agent(server, **keys))


def test_a_program_that_is_no_server_is_quoted():
    with pytest.raises(ProviderError, match=r"did not start as an MCP server: .* status 2, .*\nunknown flag"):
        turn(McpAgent(name="peer", command=("sh", "-c", "echo unknown flag >&2; exit 2")))


@pytest.mark.parametrize(
    ("then", "said"),
    [("error", "an error: No luck"), ("refuse", "Not like that"), ("crash", "Out of cheese")],
)
def test_a_call_that_fails_is_the_turns_problem_and_a_senseless_cost_is_unknown(then, said):
    account = turn(agent(f"--then={then}", "--say=No luck", "--data", {"usage": {"cost_usd": -1}}))
    assert said in account.problem
    assert account.usage is None


def test_a_server_that_hangs_leaves_no_process():
    mark = uuid.uuid4().hex
    account = turn(agent("--then=hang", f"--say={mark}"), until=lambda _: running(mark))
    assert (account.actions, account.problem) == (["call work"], None)
    assert not running(mark)
    assert not running(f"--say={mark}")
