"""A question for the person at the terminal.

It is printed as whole lines, which the live view puts above its panel, and answered by one key that is not
echoed. So the view needs no pause, and the run goes on meanwhile.
"""

import asyncio
import fcntl
import os
import sys
import termios
import tty
from collections.abc import Sequence
from contextlib import ExitStack, suppress

_SHOWN = 2000
_POLL_SECONDS = 0.05
_ANSWERS = {b"y": True, b"n": False, b"\n": False, b"\r": False, b"\x04": False, b"": None}


async def agrees(question: Sequence[str]) -> bool | None:
    """Yes or no to the lines of `question`, or `None` if there is no terminal, or it is not ours to read."""
    with suppress(OSError, termios.error), ExitStack() as stack:
        if not os.isatty(2) or os.tcgetpgrp(0) != os.getpgrp():
            return None
        terminal = os.open(os.ttyname(0), os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        stack.callback(os.close, terminal)
        await _wait_for_turn(terminal)
        stack.callback(termios.tcsetattr, terminal, termios.TCSANOW, termios.tcgetattr(terminal))
        tty.setcbreak(terminal, termios.TCSAFLUSH)  # A key pressed before the question is no answer to it.
        _say("\n  ".join([*(_plain(line) for line in question if line), "Allow it? Press y or n."]))
        outcome = "The question has lapsed."
        try:
            answer = await _answer(terminal)
            outcome = "Allowed." if answer else "Refused."
        finally:
            _say(f"  {outcome}")
        return answer
    return None


async def _wait_for_turn(terminal: int) -> None:
    """The lock is on the terminal itself, so that the processes of a sweep take turns too."""
    while True:
        with suppress(BlockingIOError):
            return fcntl.flock(terminal, fcntl.LOCK_EX | fcntl.LOCK_NB)
        await asyncio.sleep(_POLL_SECONDS)


async def _answer(terminal: int) -> bool | None:
    while True:
        with suppress(BlockingIOError, KeyError):
            return _ANSWERS[os.read(terminal, 1).lower()]
        await asyncio.sleep(_POLL_SECONDS)


def _plain(text: str) -> str:
    """One line with every unseen character spelled out, so that a request cannot pass for another."""
    shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text[:_SHOWN])
    return shown + (f" [and {len(text) - _SHOWN:,} more characters]" if text[_SHOWN:] else "")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
