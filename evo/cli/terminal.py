"""The terminal. What users, tests and models wrote is printed as text, never as markup or control codes."""

import logging
import os
import re
import sys
from pathlib import Path

from rich.console import Console

from evo.core.candidate import printable


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader that leaves, as `head` does, must not end a run that may be paid for."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


console = _Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def harmless(text: str) -> str:
    """`text` without the control characters that could move the cursor or retitle the window."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", printable(text).replace("\r\n", "\n"))


def say(text: str, style: str | None = None) -> None:
    """Print a line that may hold what users and models wrote."""
    console.print(harmless(text), style=style)


def suggest(purpose: str, command: str) -> None:
    """Print a command to type."""
    say(f"{purpose}:")
    say(f"  {command}", "cyan")


def short(path: Path) -> str:
    """`path` as one would type it in the working folder."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because the live view redirects it to print above itself.
        print(harmless(record.getMessage()), file=sys.stderr)


def show_log() -> None:
    """Print evo's notices and warnings on standard error."""
    logger = logging.getLogger("evo")
    logger.handlers = [_Handler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
