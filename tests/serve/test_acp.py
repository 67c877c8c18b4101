"""`evo acp`, driven by the official client through the real command."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import acp
import pytest
from acp import schema

from evo import journal
from evo.branches.patching import taken_apart
from evo.core.errors import EvoError, InputError
from evo.experiment.folder import read_config
from evo.journal.records import Answer, Ending
from evo.serve.acp import offering, prompts
from evo.serve.acp.editor import Editor, code
from evo.serve.service import patches
from evo.serve.service.assistant import choose
from tests.branches.repos import git
from tests.serve import kit
from tests.tasks import SHOP, command, evo_command, records, write

MEND = "sed -i 's/-= price/+= price/' shop/cart.py; sed -i 's/amount - amount/amount + amount/' shop/tax.py"
SLOW = {"tracking": "none", "test": "sleep 600"}


class Client:
    """An editor whose user makes these `choices` in turn. At `None` they stop the turn."""

    def __init__(self, *choices):
        self.choices, self.updates, self.asked, self.buffers = list(choices), [], [], {}

    async def session_update(self, session_id, update, **_):
        self.updates.append(update)

    async def request_permission(self, session_id, tool_call, options, **_):
        self.asked.append(SimpleNamespace(shown=tool_call.content, ids=[each.option_id for each in options]))
        if (choice := self.choices.pop(0)) is None:
            await self.agent.cancel(session_id=session_id)
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome())
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(option_id=choice))

    async def read_text_file(self, session_id, path, **_):
        if path not in self.buffers and not Path(path).exists():
            raise acp.RequestError.resource_not_found(path)
        return schema.ReadTextFileResponse(
            content=self.buffers.get(path) or Path(path).read_text("utf-8-sig")
        )

    async def write_text_file(self, session_id, path, content, **_):
        self.buffers[path] = content

    def of(self, kind):
        return [each for each in self.updates if isinstance(each, kind)]

    async def type(self, text, ends="end_turn"):
        """What evo says to `text`."""
        before = len(self.of(schema.AgentMessageChunk))
        answer = await self.agent.prompt(session_id=self.id, prompt=[schema.TextContentBlock(text=text)])
        said = "".join(each.content.text for each in self.of(schema.AgentMessageChunk)[before:])
        assert answer.stop_reason == ends, said
        return said

    async def begin(self, text, ends="end_turn"):
        """The turn, once its run is under way."""
        before, turn = len(self.of(schema.ToolCallStart)), asyncio.create_task(self.type(text, ends))
        await asyncio.to_thread(kit.eventually, lambda: self.of(schema.ToolCallStart)[before:] or turn.done())
        return turn

    @asynccontextmanager
    async def open(self, *keys, files=False):
        """A session in the working folder, which is not the agent's own."""
        started = acp.spawn_agent_process(self, *command("acp", *keys), env=os.environ, cwd=Path.cwd().parent)
        async with asyncio.timeout(300), started as (self.agent, self.process):
            able = schema.FileSystemCapabilities(read_text_file=files, write_text_file=files)
            await self.agent.initialize(1, schema.ClientCapabilities(fs=able))
            self.session = await self.agent.new_session(cwd=str(Path.cwd()), mcp_servers=[])
            self.id = self.session.session_id
            yield self


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts programs on a PATH that has no real agent."""
    (folder := tmp_path / "bin").mkdir()
    for name in filter(shutil.which, ("git", "sh", "sed", "sleep", "bwrap")):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("HOME", str(tmp_path))

    def install(*names, script="true"):
        for name in names:
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)
        return folder

    return install


def the_run():
    (folder,) = Path("runs").iterdir()
    return folder


def test_a_detected_agent_mends_the_repository_and_the_editor_gets_the_patch(install):
    home = kit.shop()
    Path("evo.yaml").write_text("review: none\ntracking: none\n")
    done = '{"type": "turn.completed", "usage": {"input_tokens": 30, "output_tokens": 4}}'
    install("codex", script=f"{MEND}; echo '{done}'")
    cart, tax = str(home / "shop/cart.py"), str(home / "shop/tax.py")

    async def use():
        async with Client("write", "write", "branch").open("profile=cheap", files=True) as editor:
            assert editor.session.modes.current_mode_id == "fast"
            editor.buffers[tax] = "# Not saved yet.\n"
            said = await editor.type("/fix")
            assert said.startswith("Working with `codex`")
            assert "2 candidates, 20 minutes a turn" in said
            assert "Solved: 3 of 3" in said
            assert "34 tokens" in said
            assert "3 of 3 tests pass" in "".join(
                each.title or "" for each in editor.of(schema.ToolCallProgress)
            )
            mended = SHOP["shop/cart.py"].replace("-=", "+=")
            shown = {each.path: (each.old_text, each.new_text) for each in editor.asked[0].shown}
            assert shown.keys() == {cart, tax}
            assert shown[cart] == (SHOP["shop/cart.py"], mended)
            assert "Nothing was written" in said
            assert editor.buffers == {tax: "# Not saved yet.\n"}

            editor.buffers.clear()
            assert "is in your files" in await editor.type("/resume")
            assert editor.buffers[cart] == mended
            assert "evo/fix-cart" in await editor.type("/resume")
            assert "+= price" in git("show", "evo/fix-cart:shop/cart.py")
        assert editor.process.returncode == 0

    asyncio.run(use())
    assert not git("diff", "HEAD")


def test_a_plan_is_shown_as_text_and_carried_out_in_another_mode_until_the_editor_leaves():
    plan = "1. Mend the `cart`.\n2. See ![this](http://127.0.0.1/a.png)\n```\nx\n```"
    kit.shop(kit.REPLIES | {"plan": plan})

    async def use():
        async with Client().open() as editor:
            agent, (option,) = editor.agent, editor.session.config_options
            modes = [each.id for each in editor.session.modes.available_modes]
            assert (
                modes
                == [each.value for each in option.options]
                == ["fast", "balanced", "powerful", "plan-only"]
            )
            assert "no plan yet" in await editor.type("/work")
            assert "over the limit of 100,000" in await editor.type("x" * 100_001)
            (announced,) = editor.of(schema.AvailableCommandsUpdate)
            assert [each.name for each in announced.available_commands] == ["fix", "work", "resume"]
            with pytest.raises(acp.RequestError, match="powerful"):
                await agent.set_session_mode(session_id=editor.id, mode_id="powerfull")
            with pytest.raises(acp.RequestError, match="absolute path"):
                await agent.new_session(cwd="shop", mcp_servers=[])

            await agent.set_session_mode(session_id=editor.id, mode_id="plan-only")
            assert f"````markdown\n{plan}\n````" in await editor.type("Mend the shop, ${please}")
            assert editor.of(schema.ConfigOptionUpdate)[0].config_options[0].current_value == "plan-only"
            steps = [each.content for each in editor.of(schema.AgentPlanUpdate)[-1].entries]
            assert steps == ["`` Mend the `cart`. ``", "`See ![this](http://127.0.0.1/a.png)`"]
            assert "writes no patch" in await editor.type("/work")
            planning = the_run()

            await agent.set_config_option(session_id=editor.id, config_id="mode", value="fast")
            Path("evo.yaml").write_text(json.dumps(json.loads(Path("evo.yaml").read_text()) | SLOW))
            turn = await editor.begin("/work")
            (working,) = set(Path("runs").iterdir()) - {planning}
            assert journal.is_held(working)
        await asyncio.gather(turn, return_exceptions=True)
        return working

    config = read_config(working := asyncio.run(use()))
    wanted = ("cheap", "Mend the shop, ${please}", plan)
    assert (config["profile"], config["goal"], config["plan"]["text"]) == wanted
    kit.eventually(lambda: not journal.is_held(working))


def test_a_team_asks_the_user_and_goes_on_after_a_cancel():
    replies = kit.REPLIES | {"plan": "Question: Gross or net?", "clarify": kit.PLAN}
    kit.shop(replies, strategy="team", window=1)

    async def use():
        async with Client(None, "approve", "change", "approve", "leave").open() as editor:
            assert "Gross or net?" in await editor.type("")
            assert "The answer is empty" in await editor.type(" ")
            assert "It can be resumed" in await editor.type("Gross.", ends="cancelled")
            assert not journal.is_held(the_run())
            assert records(the_run(), Ending)[-1].stop_reason == "interrupted"
            assert "what should change in `T2`" in await editor.type("/resume")
            assert "+        amount += price" in editor.asked[1].shown[0].content.text
            assert "Solved" in await editor.type("Add a comment.")
            tickets = [(each.content, each.status) for each in editor.of(schema.AgentPlanUpdate)[-1].entries]
            assert tickets == [("`T1: Cart`", "completed"), ("`T2: Tax`", "completed")]
            assert "# Gross." in editor.asked[-1].shown[1].new_text
            assert editor.asked[-1].ids == ["branch", "leave"]

    asyncio.run(use())
    assert not git("branch", "--list", "evo/*")
    assert {"Gross.", "change: Add a comment."} < {each.text for each in records(the_run(), Answer)}


def test_a_run_on_the_users_own_task_stops_resumably_on_a_cancel_and_on_a_kill(install):
    home = kit.shop()
    Path("evo.yaml").write_text(json.dumps(SLOW | {"task": "shop"}))

    async def use():
        async with Client().open() as editor:
            turn = await editor.begin("/fix", ends="cancelled")
            assert "not an LLM" in editor.of(schema.AgentMessageChunk)[0].content.text
            assert journal.is_held(the_run())
            await editor.agent.cancel(session_id=editor.id)
            await turn
            assert not journal.is_held(the_run())
            turn = await editor.begin("/resume")
            assert journal.is_held(the_run())
            editor.process.kill()
        await asyncio.gather(turn, return_exceptions=True)

    asyncio.run(use())
    kit.eventually(lambda: not journal.is_held(the_run()))
    assert read_config(the_run())["task"] == str(home / "shop")


@pytest.mark.parametrize(
    ("installed", "keys", "file", "added"),
    [
        ((), [], "", []),
        (("claude", "codex"), ["profile=balanced"], "", ["models=claude"]),
        (("claude", "claude-agent-acp"), ["profile=max_quality"], "", ["models=claude"]),
        (("claude", "gemini"), ["profile=max_quality"], "", ["models=claude", "roles.review=[gemini-cli]"]),
        (("claude", "codex"), ["profile=max_quality"], "review: none", ["models=claude"]),
        (("claude",), ["models=offline"], "", []),
        (("claude",), [], "models: offline", []),
        (("claude", "codex"), [], "agents: {claude: {command: evo acp}}", ["models=codex"]),
    ],
)
def test_installed_agents_work_unless_models_are_named(installed, keys, file, added, install, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-key")
    install(*installed)
    Path("evo.yaml").write_text(file)
    assert sorted(choose(keys)) == sorted([*keys, *added])


def test_evo_is_never_its_own_agent(install):
    folder = install("evo")
    (folder / "claude").symlink_to("evo")
    assert choose([]) == []
    Path("evo.yaml").write_text(
        f"models: me\nagents: {{me: {{kind: acp, command: {sys.executable} -m evo acp}}}}"
    )
    with pytest.raises(InputError, match="evo itself"):
        choose([])


def test_a_prompt_names_files_as_the_repository_does():
    part = schema.TextResourceContents(uri="file:///shop/tax.py?symbol=x#L1:2", text="x = 1")
    blocks = [
        schema.TextContentBlock(text="/Fix see "),
        schema.ResourceContentBlock(name="my cart", uri="file:///shop/my%20cart.py"),
        schema.EmbeddedResourceContentBlock(resource=part),
    ]
    text = "see `my cart.py` `tax.py#L1:2`\n\n`tax.py#L1:2`:\n```\nx = 1\n```"
    assert prompts.read(blocks, Path("/shop")) == ("fix", text)
    assert prompts.read([schema.TextContentBlock(text="/health is slow")], Path("/")) == (
        None,
        "/health is slow",
    )
    with pytest.raises(InputError, match="work"):
        prompts.read([schema.TextContentBlock(text="/wrok")], Path("/"))
    with pytest.raises(InputError, match="text alone"):
        prompts.read([schema.ImageContentBlock(data="", mime_type="image/png")], Path("/"))


def test_no_text_leaves_a_line_of_code():
    assert code("a``\n\n![x](y)") == "``` a``  ![x](y) ```"


def test_a_patch_becomes_whole_texts_where_it_can(tmp_path):
    home = kit.shop()
    write(home, {"dos.py": b"\xef\xbb\xbfa\r\n", "latin.py": b"\xe9\n", "unsaved.py": "a\n"})
    git("add", ".")
    write(
        home, {"dos.py": b"\xef\xbb\xbfb\r\n", "latin.py": b"\xe8\n", "unsaved.py": "b\n", "né w.py": "n\n"}
    )
    (home / "shop/tax.py").unlink()
    git("add", "-N", "né w.py")

    def change(name):
        part = subprocess.check_output(["git", "diff", "--", name])
        (file := tmp_path / "one.patch").write_bytes(part.replace(b"\nindex 7898192", b"\nindex 1234567"))
        with taken_apart(file) as ((only,), bench):
            return patches._change(home, *only, bench)

    found = {name: change(name) for name in ("dos.py", "latin.py", "unsaved.py", "né w.py", "shop/tax.py")}
    assert {name: (each.old, each.new, each.is_plain) for name, each in found.items()} == {
        "dos.py": ("\ufeffa\r\n", "\ufeffb\r\n", True),
        "latin.py": (None, None, False),
        "unsaved.py": (None, None, False),
        "né w.py": (None, "n\n", True),
        "shop/tax.py": (SHOP["shop/tax.py"], None, False),
    }

    client, changes = Client(), [(found[name].path, found[name]) for name in ("dos.py", "né w.py")]
    editor = Editor(client, "id", home, has_files=True)
    write(home, {"dos.py": b"\xef\xbb\xbfa\r\n"})
    with pytest.raises(EvoError, match="né w"):
        asyncio.run(offering._write(editor, changes))
    (home / "né w.py").unlink()
    asyncio.run(offering._write(editor, changes))
    assert list(client.buffers.values()) == ["b\r\n", "n\n"]


def test_it_is_not_for_a_terminal():
    done = evo_command("acp", stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Have the editor start it" in done.stderr
