"""Programs on the other side of a protocol, and ways to give them a turn."""

import asyncio
import json
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from evo.agents.desk import Desk
from evo.agents.program import Account
from evo.journal.records import Call
from evo.repo.worktree import Worktree
from evo.sandbox import Profile, choose
from tests.tasks import SHOP, evo_command, records, task_folder, write

MEND_CART = ("--edit", "shop/cart.py", "        amount -= price", "        amount += price")
MEND_TAX = ("--edit", "shop/tax.py", "    return amount - amount * rate", "    return amount + amount * rate")


def peer(kind, *arguments):
    """The command of the peer for `kind`. What is not a string is passed as JSON."""
    words = (each if isinstance(each, str) else json.dumps(each) for each in arguments)
    return (sys.executable, str(Path(__file__).with_name(f"{kind}_agent.py")), *words)


@cache
def _strongest():
    return asyncio.run(choose())


def desk_for(agent, *, kind=None, attended=True):
    """A desk with the shop on it, in the working folder, under the strongest sandbox there is."""
    folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
    tree, scratch = Worktree(folder), folder / "scratch"
    write(tree.root, SHOP)
    scratch.mkdir()
    profile = Profile(tree.root, scratch, tuple(agent.folders), env=agent.move_in(scratch / "home"))
    return Desk(tree, kind or _strongest(), profile, attended)


def turn(agent, desk=None, *, until=None):
    """The account of one turn, which is cancelled once `until(account)` holds."""
    account, desk = Account(), desk or desk_for(agent)

    async def work():
        async with asyncio.timeout(60):
            working = asyncio.create_task(agent.work(desk, "Mend it.", account))
            while until and not until(account) and not working.done():
                await asyncio.sleep(0.02)
            if until:
                working.cancel()
            with suppress(asyncio.CancelledError):
                await working

    asyncio.run(work())
    return account


def run_keys(kind, command, *keys):
    """The arguments of a whole run on the shop, with `command` as its agent."""
    task = task_folder(Path("task").absolute())
    agent = [f"models={kind}", f"models.fast.command={json.dumps(list(command), ensure_ascii=False)}"]
    return ["run", f"task={task}", "tracking=none", "review=none", "window=1", *agent, *keys]


def whole_run(kind, command, *keys):
    """The finished process of such a run, and its agent's replies."""
    done = evo_command(*run_keys(kind, command, *keys))
    folders = [each.parent for each in Path().rglob("journal.jsonl")]
    return done, [call.reply for folder in folders for call in records(folder, Call)]


def running(word):
    """How many processes have `word` among their arguments."""
    count = 0
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            count += word.encode() in file.read_bytes().split(b"\0")
    return count
