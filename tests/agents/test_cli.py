"""The kind `cli`: small commands in the sandbox, and the real mini-swe-agent against a stand-in model."""

import asyncio
import json
import sys
from pathlib import Path

import pytest

from evo.agents.cli import CliAgent
from evo.agents.program import Account
from evo.core.errors import InputError, ProviderError
from evo.core.model import Usage
from evo.experiment import named_agents
from evo.journal.records import Call
from tests.agents import peers
from tests.standin import Response, StandIn
from tests.tasks import evo_command, records, task_folder, write

TOOL_USE = '{"type": "tool_use", "tool_name": "read_file", "parameters": {}}'
MEND = "sed -i 's/-= price/+= price/' shop/cart.py; sed -i 's/amount - amount/amount + amount/' shop/tax.py"


def shell(script, *words, **keys):
    return CliAgent(name="mine", command=("sh", "-c", script, "sh", *words), **keys)


def preset(name, **keys):
    node = named_agents.define(name, {name: keys})
    return CliAgent(**{key: value for key, value in node.items() if key != "_target_"})


def turn(agent, prompt="Mend it."):
    account, desk = Account(), peers.desk_for(agent)

    async def work():
        async with asyncio.timeout(agent.timeout):
            await agent.work(desk, prompt, account)

    agent.check()
    asyncio.run(work())
    return account


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    "words", [("cat",), ('cat; printf %s "$1"', "{prompt}"), ('cat; cat "$1"', "{prompt_file}")]
)
def test_the_prompt_arrives_once_and_as_text(words):
    prompt = "Mend `id` $(id) '\"; {model} {prompt_file} \\1 é\nnow"
    account = turn(shell(*words), prompt)
    assert (account.text, account.usage) == (prompt, None)


def test_a_prompt_is_never_taken_for_an_option():
    assert turn(shell('printf "[%s]" "$1"', "{prompt}"), "--help").text == "[ --help]"


@pytest.mark.parametrize("prompt", ["é" * 70_000, "a\0b"], ids=["long", "nul"])
def test_a_prompt_that_no_argument_can_hold_is_left_in_a_file(prompt):
    agent = shell('file=/${1#*/}; cat "${file%%. Read*}"', "{prompt}")
    assert turn(agent, prompt).text == prompt


def test_an_option_with_no_value_is_left_out():
    words = ('echo "$@"', "--model={model}", "--most={turn_usd}", "end")
    assert turn(shell(*words)).text == "end"
    assert turn(shell(*words, model="big", turn_usd=0.00005)).text == "--model=big --most=0.00005 end"
    assert turn(shell(*words, turn_usd=10)).text == "--most=10 end"


@pytest.mark.parametrize(
    ("agent", "said"),
    [
        (shell("", "-m", "{model}"), "set its `model`"),
        (shell("", model="big"), "has no {model}"),
        (shell("", "{model}", model="big", keys=("{PROVIDER}_API_KEY",)), "with its provider"),
        (shell("", files={"../.profile": ""}), "inside your home"),
        (shell("", readable=("~no-such-user/notes",)), "no user's home"),
    ],
)
def test_keys_that_cannot_work_are_refused_before_a_turn(agent, said):
    with pytest.raises(InputError, match=said):
        agent.check()


def test_a_command_reports_its_usage_and_its_own_limit_in_a_last_line():
    report = {"usage": {"input_tokens": 7, "output_tokens": 2, "usd": 0.5}, "problem": "Out of steps."}
    account = turn(shell('echo Done.; echo "$1"; exit 1', json.dumps(report)))
    assert account == Account("Done.", Usage(7, 2, 0.5), [], "Out of steps.")


@pytest.mark.parametrize(
    ("script", "output", "said", "billed"),
    [
        ("echo no login >&2; exit 3", "text", "status 3. no login", True),
        ("no-such-program", "text", "status 127", False),
        ("echo unknown option >&2; exit 2", "codex", "unknown option", False),
        ("echo Hello", "claude", "no result in the format `claude`", False),
        (f"echo '{TOOL_USE}'; exit 1", "gemini", "status 1", True),
        ("""echo '{"type": "turn.failed", "error": {"message": "401"}}'""", "codex", "work: 401", False),
    ],
)
def test_a_command_that_cannot_work_is_no_attempt(script, output, said, billed):
    with pytest.raises(ProviderError, match=said) as raised:
        turn(shell(script, output=output))
    assert raised.value.maybe_billed == billed


def test_a_turn_that_is_cut_short_keeps_what_was_told_so_far():
    agent = shell(f"echo '{TOOL_USE}'; touch told; sleep 600", output="gemini")
    desk = peers.desk_for(agent)
    account = peers.turn(agent, desk, until=lambda _: (desk.root / "told").exists())
    assert (account.actions, account.usage) == (["read_file {}"], None)


def test_a_time_out_before_any_answer_is_an_outage():
    with pytest.raises(ProviderError, match="no answer within its `timeout`"):
        turn(shell("sleep 600", output="codex", timeout=0.2))


def test_a_link_in_place_of_the_output_file_is_not_followed():
    other = write(Path.cwd(), {"notes": "private"}) / "notes"
    agent = shell(f'echo mine > "$1"; ln -sf {other} "$1"; echo noise', "{output_file}")
    assert turn(agent).text == "mine"


def test_a_copied_login_cannot_be_renewed_and_the_users_own_is_untouched(home):
    login = {"a": {"access": "A", "refresh": "R1"}, "refreshToken": "R2", "refresh_token": "R3"}
    same = {"copilot": {"access": "S", "refresh": "S"}}
    write(home, {".tool/auth.json": json.dumps(login | same)})
    script, keys = "cat ~/.tool/auth.json; : > ~/.tool/auth.json", {"login": (".tool/auth.json",)}
    blank = {"a": {"access": "A", "refresh": ""}, "refreshToken": "", "refresh_token": ""}
    assert json.loads(turn(shell(script, **keys)).text) == blank | same
    assert json.loads(turn(shell(script, **keys, renew_login=True)).text) == login | same


def test_gemini_is_told_to_use_its_login_only_if_it_has_one_and_no_key(home, monkeypatch):
    agent, flag = preset("gemini-cli"), "GOOGLE_GENAI_USE_GCA"
    assert flag not in agent.move_in(home / "1")
    write(home, {".gemini/oauth_creds.json": "{}", ".gemini/settings.json": '{"mcpServers": {}}'})
    assert flag in agent.move_in(home / "2")
    assert "mcpServers" not in json.loads((home / "2/.gemini/settings.json").read_text())
    monkeypatch.setenv("GEMINI_API_KEY", "not-a-real-key")
    assert flag not in agent.move_in(home / "3")


def test_an_agent_of_many_providers_gets_the_key_of_its_model_alone(home, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "not-a-real-key")
    env = preset("opencode", model="openai/gpt").move_in(home / "desk")
    assert [name for name in env if name.endswith("_KEY")] == ["OPENAI_API_KEY"]


def test_the_real_mini_swe_agent_solves_a_task(home):
    commands = [MEND, "run-tests", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"]

    def answer(request):
        done = sum(message["role"] == "tool" for message in request["messages"])
        function = {"name": "bash", "arguments": json.dumps({"command": commands[done]})}
        call = {"id": f"call{done}", "type": "function", "function": function}
        message = {"role": "assistant", "content": f"Step {done}.", "tool_calls": [call]}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        return Response(body={"model": "stand-in", "choices": [choice], "usage": usage})

    keys = [f"task={task_folder(Path('task').absolute())}", "out=run", "tracking=none", "review=none"]
    keys += ["window=1", "models=mini", "models.fast.model=openai/stand-in"]
    keys += ["models.fast.turn_usd=0.5", "models.fast.price=[1,2]"]
    env = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "OPENAI_API_KEY": "not-a-real-key"}
    with StandIn(answer) as server:
        done = evo_command("run", *keys, env=env | {"OPENAI_BASE_URL": server.url})
    assert done.returncode == 0, done.stderr
    assert json.loads(Path("run/result.json").read_text())["solved"]
    assert "3 passed" in server.requests[-1]["messages"][-1]["content"]
    [reply] = [call.reply for call in records("run", Call)]
    assert (reply.text, reply.problem, len(reply.actions)) == ("Step 2.", None, 3)
    assert reply.usage == Usage(3000, 300, pytest.approx(0.0036))
