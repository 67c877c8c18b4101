"""How an ACP agent's requests for permission are answered, by the rules and at a real terminal."""

import asyncio
import os
import select
import subprocess
import sys
import termios
from contextlib import contextmanager

import pytest

from evo.agents.acp import AcpAgent
from evo.agents.acp.permissions import Decision, Policy, ToolUse
from tests.agents.peers import MEND_CART, MEND_TAX, desk_for, peer, run_keys
from tests.tasks import command

USES = {
    "read": ToolUse("read", "Read", paths=("shop/cart.py",)),
    "edit": ToolUse("edit", "Edit", paths=("shop/new.py",)),
    "vague": ToolUse("edit"),
    "run": ToolUse("execute", "Bash", "git push"),
    "fetch": ToolUse("fetch", "WebFetch", "Read"),
    "peek": ToolUse("read", "Read", paths=("shop/../../notes",)),
}


def policy(mode, *, kind="namespaces", attended=False, **lists):
    desk = desk_for(AcpAgent(name="peer", command="sh"), kind=kind, attended=attended)
    return Policy("peer", desk, mode, **lists)


@pytest.mark.parametrize(
    ("mode", "keys", "allowed"),
    [
        ("trust_sandbox", {}, "read edit vague run fetch"),
        ("trust_sandbox", {"kind": "none"}, "read edit"),
        ("trust_sandbox", {"kind": "none", "allowed": ("execute",)}, "read edit run"),
        ("trust_read", {}, "read"),
        ("interactive", {}, ""),
        ("deny_all", {}, ""),
        ("trust_all", {}, "read edit vague run fetch peek"),
        ("deny_all", {"allowed": ("read", "BASH")}, "read run"),
        ("trust_all", {"denied": ("git *", "web*")}, "read edit vague peek"),
        ("deny_all", {"allowed": ("*",), "denied": ("edit",)}, "read run fetch"),
    ],
)
def test_each_mode_allows_what_it_says(mode, keys, allowed):
    rules = policy(mode, **keys)
    assert [name for name, use in USES.items() if asyncio.run(rules.decide(use)).allowed] == allowed.split()


@pytest.mark.parametrize("path", ["link/notes", "~/notes", "{root}2/notes", "a\0b"])
def test_no_spelling_of_a_path_leads_out_of_the_worktree(path):
    rules = policy("trust_sandbox")
    (rules.desk.root / "link").symlink_to(rules.desk.root.parent)
    use = ToolUse("edit", paths=(path.format(root=rules.desk.root),))
    assert not asyncio.run(rules.decide(use)).allowed


def test_with_no_terminal_nobody_is_asked():
    decision = asyncio.run(policy("interactive", attended=True).decide(USES["read"]))
    assert decision == Decision(False, "nobody is there to ask")


@contextmanager
def at_a_terminal(argv):
    """Gives the terminal's far end, and a function that reads the screen up to some words."""
    ours, theirs = os.openpty()
    unread = b""

    def read_until(words):
        nonlocal unread
        while words.encode() not in unread:
            assert select.select([ours], [], [], 60)[0], unread
            unread += os.read(ours, 65536)
        before, _, unread = unread.partition(words.encode())
        return before.decode()

    argv = ["setsid", "--ctty", *argv]
    process = subprocess.Popen(
        argv, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    try:
        yield ours, read_until
        while process.poll() is None:
            if select.select([ours], [], [], 0.05)[0]:
                os.read(ours, 65536)
        assert process.returncode == 0
        assert termios.tcgetattr(theirs)[3] & termios.ECHO
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_questions_come_one_at_a_time_as_plain_text_and_an_early_key_answers_none():
    code = """
import asyncio
from evo.agents.acp.person import agrees
async def main():
    print("Answers:", await asyncio.gather(agrees(["first \\x1b[2J\\n"]), agrees(["second"])))
asyncio.run(main())
"""
    with at_a_terminal([sys.executable, "-c", code]) as (keyboard, read_until):
        os.write(keyboard, b"y\n")
        assert r"first \x1b[2J\n" in read_until("Press y or n.")
        os.write(keyboard, b"?ny")
        assert "second" not in read_until("Refused.")
        assert "second" in read_until("Press y or n.")
        os.write(keyboard, b"Y")
        read_until("Answers: [False, True]")


def test_a_person_allows_the_edits_of_a_whole_run_under_its_live_view():
    keys = run_keys("acp", peer("acp", *MEND_CART, *MEND_TAX), "models.fast.permissions=interactive")
    with at_a_terminal(command(*keys)) as (keyboard, read_until):
        for file in ("cart", "tax"):
            assert f"asks to use edit: Edit shop/{file}.py" in read_until("Press y or n.")
            os.write(keyboard, b"y")
