"""The kind `acp`, against an agent on the official SDK, over stdio in the sandbox."""

import subprocess
import sys
import uuid

import pytest

from evo.agents.acp import AcpAgent
from evo.core.errors import InputError, ProviderError, TransientError
from evo.core.model import Usage
from evo.experiment import named_agents
from tests.agents.peers import MEND_CART, MEND_TAX, desk_for, peer, running, turn, whole_run


def agent(*arguments, **keys):
    return AcpAgent(name="peer", command=peer("acp", *arguments), **keys)


def test_a_whole_run_is_solved_despite_junk_and_journals_the_turn():
    command = peer("acp", *MEND_CART, *MEND_TAX, "--junk", "--say=Done.", "--usd=0.25", "--tokens", 900, 100)
    done, [reply] = whole_run("acp", command)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert (reply.text, reply.usage, reply.problem) == ("Done.", Usage(900, 100, 0.25), None)
    assert reply.actions == (
        "edit: Edit shop/cart.py (completed)",
        "allowed (trust_sandbox) edit: Edit shop/cart.py",
        "edit: Edit shop/tax.py (completed)",
        "allowed (trust_sandbox) edit: Edit shop/tax.py",
    )


def test_a_path_outside_the_worktree_is_refused_wherever_the_call_names_it():
    calls = [
        {"locations": [{"path": "shop/cart.py"}]},
        {"locations": [{"path": "shop/cart.py"}, {"path": "../notes"}]},
        {"rawInput": {"file_path": "../notes"}},
        {"content": [{"type": "diff", "path": "../notes", "newText": ""}]},
    ]
    asks = [word for call in calls for word in ("--ask", {"title": "Write", "kind": "edit", **call})]
    account = turn(agent(*asks))
    assert account.text == "allow_once reject_once reject_once reject_once"
    assert account.actions[-1] == "refused (../notes is outside the worktree) edit: Write"
    assert account.usage == Usage(0, 0, None)


@pytest.mark.parametrize(("mode", "chosen"), [("trust_sandbox", "cancelled"), ("trust_all", "allow_always")])
def test_always_is_chosen_only_if_no_rule_is_lost_by_it(mode, chosen):
    assert turn(agent(*MEND_CART, "--offer=allow_always", permissions=mode)).text == chosen


@pytest.mark.parametrize("cost", [("--usd=0",), ("--usd=3", "--currency=credits")])
def test_a_cost_of_zero_or_in_another_unit_is_unknown_and_an_early_stop_is_explained(cost):
    account = turn(agent(*cost, "--tokens", 5, 2, "--stop=max_tokens"))
    assert account.usage == Usage(5, 2, None)
    assert "limit of tokens" in account.problem


def test_tokens_that_do_not_cover_the_turn_are_left_out():
    assert turn(agent("--usd=1", "--tokens", 5, 2, counts_tokens=False)).usage == Usage(0, 0, 1)


def test_a_missing_login_names_the_remedy():
    with pytest.raises(
        ProviderError, match=r"not logged in .* Set PEER_KEY, or log in .*`auth_method`s: key"
    ):
        turn(agent("--login", keys=("PEER_KEY",), auth_method="key"))


def test_it_logs_in_by_its_auth_method(monkeypatch):
    monkeypatch.setenv("PEER_KEY", "not-a-real-key")
    assert turn(agent("--login", *MEND_CART, keys=("PEER_KEY",), auth_method="key")).text == "allow_once"


def test_an_option_reaches_the_session_or_is_an_error():
    assert turn(agent(options={"model": "large"})).text.endswith("I am large.")
    with pytest.raises(ProviderError, match="does not take 'large' for the option 'modle'"):
        turn(agent(options={"modle": "large"}))


def test_rules_for_an_agent_that_never_asks_are_refused():
    agent(asks=False, permissions="trust_all").check()
    with pytest.raises(InputError, match="never asks"):
        agent(asks=False, permissions="trust_read").check()


def test_another_version_of_the_protocol_is_refused():
    with pytest.raises(ProviderError, match="speaks version 9 of ACP"):
        turn(agent("--version=9"))


def test_a_program_that_is_no_agent_is_quoted():
    command = ("sh", "-c", "echo Usage: tool; echo unknown flag >&2; exit 2")
    with pytest.raises(ProviderError, match=r"did not start .* status 2, .*\nUsage: tool\n+unknown flag"):
        turn(AcpAgent(name="peer", command=command))


def test_a_line_that_never_ends_is_an_error_and_no_wait():
    command = ("sh", "-c", "head -c 17000000 /dev/zero; sleep 600")
    with pytest.raises(ProviderError, match="more than 16 MB"):
        turn(AcpAgent(name="peer", command=command))


@pytest.mark.parametrize(("code", "error"), [(-32603, ProviderError), (-32004, TransientError)])
def test_a_failure_before_any_tool_is_the_providers_and_only_overload_is_retried(code, error):
    with pytest.raises(ProviderError, match="The model said no") as raised:
        turn(agent(f"--fail={code}"))
    assert raised.type is error


@pytest.mark.parametrize(("how", "said"), [("--then=crash", "Out of cheese"), ("--fail=-32603", "said no")])
def test_a_turn_that_breaks_off_keeps_its_edit_and_has_no_known_cost(how, said):
    desk = desk_for(broken := agent(*MEND_CART, "--usd=1", how))
    account = turn(broken, desk)
    assert said in account.problem
    assert account.usage is None
    assert "+= price" in (desk.root / "shop/cart.py").read_text()


def test_a_cancelled_agent_is_told_so_and_its_tokens_are_kept():
    waiting = agent(*MEND_CART, "--then=wait", "--say=Hm", "--tokens", 5, 2)
    assert turn(waiting, until=lambda account: account.text == "Hm").usage == Usage(5, 2, None)


def test_an_agent_that_hangs_leaves_its_words_and_no_process():
    mark = uuid.uuid4().hex
    hanging = agent(*MEND_CART, "--then=hang", f"--say={mark}")
    account = turn(hanging, until=lambda account: account.text == mark and running(mark))
    assert (account.text, account.usage) == (mark, None)
    assert not running(mark)
    assert not running(f"--say={mark}")


@pytest.mark.parametrize("tool", ["claude", "codex", "gemini-cli", "opencode"])
def test_a_preset_gets_the_keys_and_the_login_of_the_same_tool(tool):
    name = tool.removesuffix("-cli") + "-acp"
    ours, theirs = (named_agents.define(each, {}) for each in (name, tool))
    assert AcpAgent(**{key: value for key, value in ours.items() if key != "_target_"}).name == name
    for key in ("login", "renew_login", "login_env"):
        assert ours[key] == theirs[key]
    assert ours["keys"] == [each for each in theirs["keys"] if "{" not in each]


def test_the_kinds_load_no_sdk_until_they_work():
    code = "import sys, evo.agents.acp, evo.agents.mcp; print({'acp', 'mcp'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
