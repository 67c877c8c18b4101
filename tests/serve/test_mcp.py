import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from evo.core.errors import InputError
from evo.serve.mcp import Server
from evo.serve.service import RunRow, Service
from evo.serve.service.briefs import PAGE, SHORT, Question, latest, page
from tests.branches.repos import git
from tests.serve.kit import shop

COMMAND = ["-m", "evo", "mcp"]


def started(*keys):
    return Client(StdioServerParameters(command=sys.executable, args=[*COMMAND, *keys], env=dict(os.environ)))


async def call(client, tool, progress=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=progress)
    assert not result.is_error, result.content
    return result.structured_content


async def watch(client, run, progress=None):
    while (now := await call(client, "watch_run", progress, run=run))["status"] == "running":
        pass
    return now


def in_process(work):
    async def use(service):
        async with Client(Server(service)) as client:
            return await work(client)

    with closing(Service(Path("runs"), Path.cwd())) as service:
        return asyncio.run(use(service))


def test_the_official_client_drives_a_run_to_its_patch_over_two_connections():
    shop(task=None, strategy="team")
    told = []

    async def progress(amount, total, message):
        told.append(message)

    async def drive():
        async with started("seed=3") as client:
            run = (await call(client, "start_run", goal="Mend it."))["id"]
            asked = await watch(client, run, progress)
            assert (asked["status"], asked["task"]) == ("waiting", Path.cwd().name)
            assert "taken to show the goal" in "".join(asked["warnings"])
            assert "-s3-" in asked["folder"]
            assert asked["question"]["detail"] in (await call(client, "read_question", run=run))["text"]
            assert (await call(client, "watch_run", run=run, seconds=0))["question"] == asked["question"]
        async with started() as client:
            assert [each["status"] for each in (await call(client, "list_runs"))["runs"]] == ["stopped"]
            await call(client, "resume_run", run=run)
            answers = 0
            while (now := await watch(client, run))["status"] == "waiting":
                await call(client, "answer_question", run=run, key=now["question"]["key"], decision="approve")
                answers += 1
            assert (now["status"], now["accepted"], answers) == ("finished", True, 2)
            return await call(client, "get_patch", run=run), await call(client, "apply_patch", run=run)

    patch, applied = asyncio.run(drive())
    assert any(each.startswith("waiting: ") for each in told)
    Path("found.patch").write_text(patch["text"])
    git("apply", "found.patch")
    assert "amount += price" in Path("shop/cart.py").read_text()
    git("diff", "--exit-code", applied["branch"], "--", "shop")


def test_a_watch_is_bounded_and_a_stop_waits_for_the_end():
    shop(test="sleep 600")

    async def drive(client):
        run = (await call(client, "start_run"))["id"]
        watched = await call(client, "watch_run", run=run, seconds=0.3, until_change=True)
        return watched["status"], (await call(client, "stop_run", run=run))["status"]

    assert in_process(drive) == ("running", "stopped")


def test_a_signal_ends_the_server_while_its_input_is_open_and_only_protocol_is_written():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, *COMMAND], text=True, **pipes) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "evo"
        server.send_signal(signal.SIGHUP)
        assert (server.wait(60), server.stdout.read(), server.stderr.read()) == (0, "", "")


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("start_run", {"models": "anthropic"}, "start_run has no argument 'models'. It takes: goal,"),
        ("start_run", {"profile": "max_quality"}, "start_run has no argument 'profile'."),
        ("start_run", {"budget": {"usd": 9}}, "start_run has no argument 'budget'."),
        ("resume_run", {"run": "a", "budget": {"usd": 9}}, "resume_run has no argument 'budget'."),
        ("start_run", {"strategy": "mine.Greedy"}, "strategy: String should match"),
        ("start_run", {"task": ".."}, "task: .. is outside"),
        ("watch_run", {"run": "a", "seconds": 60}, "seconds: Input should be less than or equal to 50"),
        ("watch_run", {"run": "a"}, "There is no run 'a'"),
        ("get_patch", {"run": "a"}, "There is no run 'a'"),
    ],
)
def test_bad_input_is_a_tool_error_in_evos_words(tool, arguments, message):
    result = in_process(lambda client: client.call_tool(tool, arguments))
    assert result.is_error
    assert result.content[0].text.startswith(message)


def test_every_tool_is_described_and_says_whether_it_changes_anything():
    tools = in_process(lambda client: client.list_tools()).tools
    assert all(each.description and each.output_schema for each in tools)
    reading = {each.name for each in tools if each.annotations.read_only_hint}
    assert reading == {"list_runs", "watch_run", "read_question", "get_patch"}


def test_a_task_that_the_user_has_named_stands():
    assert Service(Path("runs"), Path.cwd(), ["seed=1"]).own_task() == "."
    assert Service(Path("runs"), Path.cwd(), ["task=lib"]).own_task() is None
    Path("evo.yaml").write_text("task: lib")
    assert Service(Path("runs"), Path.cwd()).own_task() is None


@pytest.mark.parametrize("text", ["", "+é\r\n" * PAGE, "x" * (2 * PAGE + 1)], ids=["none", "lines", "line"])
def test_pages_add_up_to_the_whole(text):
    pages = [page(text.encode(), 0)]
    while pages[-1].next_offset:
        pages.append(page(text.encode(), pages[-1].next_offset))
    assert "".join(each.text for each in pages) == text
    assert all(each.exact and len(each.text) <= PAGE for each in pages)


def test_what_is_changed_or_left_out_is_marked():
    assert not page(b"caf\xe9", 0).exact
    with pytest.raises(InputError, match="only 3 characters"):
        page(b"abc", 4)
    detail = Question(key="k", text="Merge?", detail="x" * PAGE, ticket=None).detail
    assert (len(detail), detail[-12:]) == (SHORT, "[Cut short.]")


def test_a_list_has_the_live_runs_and_then_the_newest():
    facts = [("waiting", "2020"), ("finished", "2021"), ("stopped", "2022"), ("queued", None)]
    rows = [RunRow(id=status, name="", within="", status=status, started=at) for status, at in facts]
    found = latest(rows, 2)
    assert ([each.id for each in found.runs], found.total) == (["waiting", "stopped"], 4)
