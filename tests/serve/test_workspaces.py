"""Files and shells of real runs, as a server sees them."""

import asyncio
import json
import shutil
import subprocess
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from evo import journal, sandbox
from evo.core.errors import EvoError, InputError
from evo.experiment.composer import Composer
from evo.experiment.conduct import conduct
from evo.experiment.overrides import from_python
from evo.journal.team import history
from evo.serve.service import workspaces
from evo.serve.service.warm import Warm, on_another_loop
from evo.serve.service.workspaces import FileView, Workspaces
from tests.tasks import FIX_CART, FIX_TAX, SHOP, block, task_folder, write

PLAN = "## T1: Cart\nNeeds: none\nMend the cart.\n\n## T2: Tax\nNeeds: none\nMend the tax."
REPO = SHOP | {
    ".env": "KEY=withheld\n",
    "logo.bin": b"\0\1",
    "large.txt": "x" * (workspaces.MAX_TEXT + 1),
    "caf\udce9.txt": b"caf\xe9\r\n",
}
HIDDEN = {"tests/test_hidden.py": "def test_hidden():\n    assert 'unseen'\n"}


def run(task, out, replies, **keys):
    models = {
        tier: {"_target_": "evo.agents.ScriptedAgent", "replies": replies} for tier in ("fast", "strong")
    }
    given = {"task": str(task), "out": str(out), "review": "none", "tracking": "none", "workers": 1, **keys}
    config = Composer(from_python(given)).single()
    return conduct(config | {"models": config["models"] | models}, plots=False)[0].folder


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    task = task_folder(tmp_path_factory.mktemp("shop"), REPO, hidden=HIDDEN)
    return write(task, {"solution.patch": "unseen"})


@pytest.fixture(scope="module")
def team(shop, tmp_path_factory):
    replies = {"plan": PLAN, "propose": [FIX_CART, FIX_TAX], "review": "Verdict: approve"}
    return run(shop, tmp_path_factory.mktemp("team"), replies, strategy="team")


def served(visit):
    async def main():
        spaces = Workspaces()
        try:
            return await visit(spaces)
        finally:
            await spaces.close()

    return asyncio.run(main())


def live(ended, folder, until):
    """`folder` as `ended` was when the first line with `until` in it had been written."""
    lines = (ended / journal.FILE_NAME).read_text().splitlines(keepends=True)
    last = next(number for number, line in enumerate(lines) if until in line)
    config = (ended / "config.yaml").read_text()
    return write(folder, {journal.FILE_NAME: "".join(lines[: last + 1]), "config.yaml": config})


async def changed(spaces, folder, ticket=None):
    return [each.path for each in await spaces.files(folder, ticket) if each.changed]


def contents(*folders):
    return {file: file.read_bytes() for each in folders for file in each.rglob("*") if file.is_file()}


def test_a_ticket_has_its_own_work_and_the_head_all_that_is_merged(team, tmp_path):
    async def visit(spaces):
        assert await changed(spaces, team, "T1") == ["shop/cart.py"]
        assert await changed(spaces, team, "T2") == ["shop/tax.py"]
        assert await changed(spaces, team) == ["shop/cart.py", "shop/tax.py"]
        view = await spaces.file(team, None, "shop/cart.py")
        assert view.text == SHOP["shop/cart.py"].replace("-=", "+=")
        assert "-        amount -= price\n+        amount += price\n" in view.diff
        assert "tax" not in view.diff
        assert await changed(spaces, live(team, tmp_path, '"stage":"in_review"')) == []
        assert await changed(spaces, live(team, tmp_path, '"stage":"done"')) == ["shop/cart.py"]
        with pytest.raises(InputError, match="no ticket 'T9'"):
            await spaces.shell(team, "T9", "true")

    served(visit)
    packed = [name for move in history(team) for name in move.hunks]
    assert len(packed) == len(set(packed)) == 4


def test_only_the_text_of_listed_files_is_shown(team, shop):
    async def visit(spaces):
        listed = {each.path for each in await spaces.files(team, None)}
        assert listed == {*SHOP, "logo.bin", "large.txt", "caf\ufffd.txt"}
        for path, text in [("logo.bin", None), ("large.txt", None), ("caf\ufffd.txt", "caf\ufffd\r\n")]:
            assert await spaces.file(team, None, path) == FileView(path, text, "")
        for path in ["", "shop", ".env", *HIDDEN, "../solution.patch", str(shop / "repo/shop/tax.py")]:
            with pytest.raises(InputError, match="no file"):
                await spaces.file(team, None, path)

    served(visit)


def test_a_shell_has_the_toolchain_and_its_own_files_and_nothing_else(team, shop, monkeypatch):
    before = contents(team, shop)
    private = [shop / "solution.patch", shop / "hidden/tests/test_hidden.py", shop / "repo/.env", ".env"]

    async def visit(spaces):
        head, ticket = await asyncio.gather(*(spaces.shell(team, each, "pytest -q") for each in (None, "T1")))
        assert (head.status, ticket.status) == (0, 1)
        assert "3 passed" in head.text
        assert "1 failed, 2 passed" in ticket.text
        await asyncio.gather(*(spaces.shell(team, "T1", "echo a >> notes; rm -rf shop") for _ in range(3)))
        assert (await spaces.shell(team, "T1", "echo b >&2; cat notes")).text == "b\na\na\na\n"
        assert (await spaces.shell(team, None, "cat notes")).status == 1
        assert await changed(spaces, team, "T1") == ["shop/cart.py"]
        for file in [*private, team / "best.patch"]:
            assert (await spaces.shell(team, None, f"cat {file}")).status == 1

        long = await spaces.shell(team, None, "seq 100000")
        assert len(long.text) < workspaces.MAX_OUTPUT + 100
        assert (long.text[:2], long.text[-7:]) == ("1\n", "100000\n")
        monkeypatch.setattr(workspaces, "SECONDS", 0.2)
        assert (await spaces.shell(team, None, "sleep 100")).status is None
        for command in ["x" * (workspaces.MAX_COMMAND + 1), "a\0", "\ud800"]:
            with pytest.raises(InputError, match="The command"):
                await spaces.shell(team, None, command)

    served(visit)
    assert contents(team, shop) == before


def test_a_shell_keeps_its_files_until_the_work_changes(team, tmp_path):
    async def visit(spaces):
        await spaces.shell(live(team, tmp_path, '"stage":"in_review"'), None, "touch mine")
        assert (await spaces.shell(live(team, tmp_path, '"stage":"merging"'), None, "ls mine")).status == 0
        merged = live(team, tmp_path, '"stage":"done"')
        assert (await spaces.shell(merged, None, "! ls mine && grep -F += shop/cart.py")).status == 0

    served(visit)


def test_closing_ends_a_command_and_leaves_nothing(team, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    async def visit(spaces):
        command = asyncio.create_task(spaces.shell(team, None, "touch begun; sleep 1000"))
        while not (command.done() or any(tmp_path.glob("*/bench-*/repo/begun"))):
            await asyncio.sleep(0.05)
        await spaces.close()
        for call in (command, spaces.files(team, None)):
            with pytest.raises(EvoError, match="closing"):
                await call

    served(visit)
    assert not list(tmp_path.iterdir())


def test_with_no_sandbox_only_a_run_that_waived_it_has_a_shell(team, tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox.probe, "holds", lambda *_: asyncio.sleep(0, False))
    waived = shutil.copytree(team, tmp_path / "waived") / "config.yaml"
    waived.write_text(waived.read_text().replace("sandbox: auto", "sandbox: none"))

    async def visit(spaces):
        with pytest.raises(InputError, match="No sandbox works"):
            await spaces.shell(team, None, "true")
        assert await changed(spaces, team)
        assert (await spaces.shell(waived.parent, None, "echo here")).text == "here\n"

    served(visit)


def test_another_strategy_has_its_start_and_then_its_best_patch(tmp_path):
    task = task_folder(tmp_path / "task", SHOP | {"shop/old.py": "old = 1\n"})
    start = (
        write(tmp_path, {"a.patch": "--- a/shop/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-old = 1\n"})
        / "a.patch"
    )
    keys = {"strategy": "refine", "start": str(start), "window": 1}
    ended = run(task, tmp_path / "run", FIX_CART + FIX_TAX, **keys)
    begun = live(ended, tmp_path / "begun", "Header")

    async def visit(spaces):
        assert await changed(spaces, begun) == ["shop/old.py"]
        assert await changed(spaces, ended) == ["shop/cart.py", "shop/tax.py"]
        deleted = await spaces.file(begun, None, "shop/old.py")
        assert deleted.text is None
        assert "-old = 1" in deleted.diff
        start.write_text("")
        with pytest.raises(InputError, match=r"start, .* has changed"):
            await spaces.files(begun, None)

    served(visit)
    write(task / "repo", {"shop/tax.py": ""})
    with pytest.raises(InputError, match="has changed since the run read it"):
        served(lambda spaces: spaces.files(ended, None))
    shutil.rmtree(task)
    with pytest.raises(InputError, match="task is gone"):
        served(lambda spaces: spaces.files(ended, None))


def test_the_written_tests_of_a_wish_are_in_the_workspace(tmp_path):
    repo = {"m.py": "a = 1\n", "test_m.py": "import m\n\ndef test_a():\n    assert m.a\n"}
    tests = "import m\n\ndef test_b():\n    assert m.b\n"
    replies = {"reproduce": f"```python\n{tests}```", "propose": block("m.py", "a = 1", "a = b = 1")}
    replies["review"] = "Verdict: approve"
    ended = run(task_folder(tmp_path / "task", repo), tmp_path / "run", replies, strategy="team")

    async def visit(spaces):
        going = live(ended, tmp_path / "going", '"stage":"in_review"')
        assert await changed(spaces, going, "T1") == ["m.py", "test_wish.py"]
        assert "2 passed" in (await spaces.shell(going, "T1", "pytest -q")).text
        unmoved = shutil.copytree(ended, tmp_path / "unmoved")
        assert (await spaces.file(live(ended, unmoved, "Header"), None, "test_wish.py")).text == tests

    served(visit)


def test_a_journal_without_hunks_still_has_its_head(team, tmp_path):
    file = shutil.copytree(team, tmp_path / "old") / journal.FILE_NAME
    entries = [json.loads(line) for line in file.read_text().splitlines()]
    for data in (each["data"] for each in entries if each["kind"] == "Moved"):
        del data["work"], data["hunks"], data["tests"]
    file.write_text("".join(f"{json.dumps(each, separators=(',', ':'))}\n" for each in entries))
    assert served(lambda spaces: changed(spaces, file.parent)) == ["shop/cart.py", "shop/tax.py"]
    with pytest.raises(InputError, match="does not hold the files of T1"):
        served(lambda spaces: spaces.files(file.parent, "T1"))


def test_a_run_that_came_with_a_repository_is_refused(team, tmp_path):
    shutil.copytree(team, tmp_path / "run")
    subprocess.run("git init -q && git add -f run", shell=True, cwd=tmp_path, check=True)
    for folder, words in [(tmp_path / "run", "came with the repository"), (Path("nowhere"), "no run in")]:
        with pytest.raises(InputError, match=words):
            served(lambda spaces, folder=folder: spaces.shell(folder, None, "true"))


def test_few_stay_warm_and_none_for_ever_or_is_closed_in_use():
    opened, closed = [], asyncio.Queue()

    @asynccontextmanager
    async def opening():
        opened.append(number := len(opened))
        yield number
        closed.put_nowait(number)

    async def use(warm, key):
        async with warm.use(key, opening) as number:
            return number

    async def main():
        warm = Warm(2, 1000)
        assert await asyncio.gather(*(use(warm, key) for key in "aab")) == [0, 0, 1]
        assert [await use(warm, key) for key in "aca"] == [0, 2, 0]
        assert await closed.get() == 1
        async with warm.use("a", opening), warm.use("c", opening):
            waiting = asyncio.create_task(use(warm, "d"))
            await asyncio.sleep(0.01)
            assert (len(opened), closed.qsize()) == (3, 0)
        assert await waiting == 3
        await warm.close()
        assert {closed.get_nowait() for _ in range(3)} == {0, 2, 3}
        await use(Warm(1, 0), "a")
        assert await asyncio.wait_for(closed.get(), 60) == 4

    asyncio.run(main())


def test_work_on_another_loop_can_be_cancelled():
    async def main():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(on_another_loop(asyncio.sleep(1000)), 0.05)

    asyncio.run(main())
