import json
import shlex
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import evo
from evo.cli.main import main
from evo.core.errors import InputError
from evo.experiment.asking import config_to_ask
from evo.journal.records import Call
from tests.standin import Response, StandIn
from tests.tasks import block, command, endpoint, prompt, records, task_folder, write

QUESTION = "Tabs, or ${spaces} = [better]?"
SERVER = """\
from mcp.server.mcpserver import MCPServer

server = MCPServer("notes")

@server.tool()
def look() -> str:
    return "The house style is tabs."

server.run()
"""


def test_speeches_are_streamed_and_a_failed_member_shows_everywhere():
    shown = threading.Event()

    def answer(request):
        if "You are sceptic" in prompt(request):
            return Response(403, text="Not for you.")
        if "You chair" in prompt(request):  # It waits for the speeches to be on the screen.
            return "Tabs." if shown.wait(60) else "Too late."
        return f"Tabs \x1b[2J{request['seed']}.\nAGREE: yes"

    write(Path(), {"notes.py": "private = 1\n"})
    with StandIn(answer) as server:
        asking = command("ask", QUESTION, *endpoint(server), "tracking=none", "out=run", "--save", "t.md")
        with subprocess.Popen(asking, stdout=subprocess.PIPE, text=True) as process:
            printed = ""
            for line in process.stdout:
                printed += line
                if line.startswith("Round 2"):
                    shown.set()
    assert process.returncode == 0
    assert "\x1b" not in printed
    assert (printed.count("Round 1 ·"), printed.count("Round 2 ·")) == (3, 2)
    saved, result = (json.loads(Path("run", name).read_text()) for name in ("debate.json", "result.json"))
    (reason,) = result["degraded"]
    assert "sceptic" in reason
    assert reason in printed
    assert (saved["verdict"], saved["degraded"], saved["debate"]["matter"]) == ("Tabs.", [reason], QUESTION)
    assert saved["statistics"]["total"]["tokens"] == sum(server.billed)
    assert saved["statistics"]["total"]["usd"] == pytest.approx(result["spent"]["usd"])
    assert all("Degraded" in Path(name).read_text() for name in ("t.md", "run/debate.md", "run/report.md"))
    assert not any(
        word in json.dumps(server.requests) for word in ("notes.py", "empty.txt", "# Files", "Failing")
    )


def test_the_command_that_is_offered_takes_up_a_debate_that_the_budget_cut(capsys):
    with StandIn(lambda request: f"Reason {request['seed']}.") as server:
        keys = [*endpoint(server), "models.fast.max_tokens=50", "models.strong.max_tokens=50"]
        assert main(["ask", "Why's that?", *keys, "budget.tokens=1500", "--save", "t.json"]) == 0
        printed = capsys.readouterr().out
        assert "budget.tokens is used up" in printed
        assert json.loads(Path("t.json").read_text())["degraded"]
        offered = shlex.split(printed.rpartition("To go on: evo ")[2])
        assert main([each.replace("tokens=3000", "tokens=null") for each in offered]) == 0
    printed = capsys.readouterr().out
    assert (len(server.requests), printed.count("Reason"), "used up" in printed) == (10, 10, False)
    assert not json.loads(Path("t.json").read_text())["degraded"]


def test_a_projects_task_is_left_out_unless_it_is_named(monkeypatch):
    write(Path(), {"evo.yaml": "test: make check\ngoal: Mine.\nplan.text: Do it.\nseed: 7\n"})
    monkeypatch.setattr("evo.experiment.places.is_trusted", lambda *_: True)
    alone, named = (config_to_ask("Why?", keys) for keys in ([], ["task=."]))
    assert (Path(alone["task"]).name, alone["test"], alone["seed"]) == ("question", None, 7)
    assert (named["test"], named["goal"], named["plan"]["text"]) == ("make check", "Why?", None)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["Why?"], "needs a language model"),
        ([" "], "is empty"),
        (["?" * 24_001], "over the limit"),
        (["models=local"], "question comes first"),
        (["Why?", "strategy=evolve"], "strategy cannot be set"),
        (["Why?", "models=scripted", "strategy.style=critic"], "Did you mean 'critique'"),
    ],
)
def test_bad_input_is_refused_before_a_run_is_made(arguments, said, capsys):
    assert main(["ask", *arguments]) == 2
    assert said in capsys.readouterr().err
    assert not Path("runs").exists()


def test_a_debate_is_labelled_with_those_who_take_part(capsys):
    keys = ["+agents.a.kind=scripted", "+agents.a.replies.debate=Yes", "roles.plan=a", "roles.judge=a"]
    assert main(["ask", "Why?", *keys, "tracking=none", "out=run"]) == 0
    assert capsys.readouterr().out.startswith("A council with a\n")
    assert "offline engine" not in Path("run/report.md").read_text()


def test_it_says_so_if_the_minutes_end_before_the_debate(capsys):
    keys = ["models=scripted", "models.fast.replies=Yes", "budget.minutes=1e-9", "tracking=none"]
    assert main(["ask", "Why?", *keys]) == 0
    assert "before the debate began" in "".join(capsys.readouterr())


def test_python_refuses_a_sweep():
    with pytest.raises(InputError, match="make a sweep"):
        evo.ask("Why?", suite="core")


def test_a_member_uses_its_mcp_server(tmp_path):
    def answer(request):
        last = request["messages"][-1]
        return last["content"] if last["role"] == "tool" else Response(calls=[("notes__look", {})])

    write(tmp_path, {"server.py": SERVER})
    with StandIn(answer) as server:
        servers = {"notes": {"command": [sys.executable, str(tmp_path / "server.py")]}}
        reader = {"kind": "tools", "model": {"name": "m", "api_base": server.url}, "servers": servers}
        chair = {"kind": "scripted", "replies": {"verdict": "Tabs.", "debate": "Spaces."}}
        found = evo.ask(
            "Tabs?",
            "strategy.members=[sceptic,advocate]",
            "strategy.rounds=1",
            agents={"reader": reader, "chair": chair},
            models="chair",
            roles={"plan": ["reader", "chair"]},
            tracking="none",
        )
    assert [each.text for each in found.speeches] == ["The house style is tabs.", "Spaces.", "Tabs."]
    assert found.members[0]["tokens"] == sum(server.billed)


def test_a_wish_is_debated_and_met_without_the_agent_that_failed(tmp_path):
    wish = "```python\nfrom m import n\n\ndef test_two():\n    assert n == 2\n```"
    task_folder(tmp_path, {"m.py": "n = 1\n", "test_m.py": "import m\n\ndef test_n():\n    assert m.n\n"})
    replies = {"debate": "Two.", "verdict": "Make it two.", "reproduce": wish}
    with StandIn(lambda _: Response(401)) as server:
        agents = {
            "fixed": {"kind": "scripted", "replies": replies | {"propose": block("m.py", "n = 1", "n = 2")}},
            "dead": {"kind": "model", "name": "dead", "api_base": server.url},
        }
        keys = ["strategy=council", "models=fixed", "models.strong=dead", "tracking=none"]
        result = evo.run(*keys, task=tmp_path, agents=agents)
    assert result.solved
    assert "Degraded: pragmatist (dead) failed in round 1" in result.verdict
    assert len(server.requests) == 2
    assert any("Make it two." in each.request.messages[-1].content for each in records(result.folder, Call))
