"""One turn of a command: fill in its words, run it, and read what it wrote."""

import asyncio
import os
import re
import time
from dataclasses import dataclass
from typing import BinaryIO

from evo.agents.cli.formats import READERS, Format
from evo.agents.cli.told import Told
from evo.agents.desk import Desk
from evo.agents.program import Account, Program
from evo.core.candidate import encode
from evo.core.errors import InputError, ProviderError
from evo.sandbox import Finished

MAX_WORD_BYTES = 100_000
"""Linux refuses an argument of 128 KiB."""
MAX_OUTPUT_BYTES = 64 * 2**20

_PLACEHOLDER = re.compile(r"\{(prompt|prompt_file|output_file|model|turn_usd)\}")
_PROVIDER = "{PROVIDER}"
_INTO_FILE = ("sh", "-c", 'exec "$@" >"$0"')
_NOT_STARTED = (126, 127)
_QUOTED = 1000
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True, kw_only=True)
class CliAgent(Program):
    """A command that reads a prompt, changes the files in its working folder, and exits.

    Its words may hold `{prompt}` or `{prompt_file}` (with neither, the prompt is its standard input),
    `{output_file}` (which is then read in place of its standard output), `{model}` and `{turn_usd}`.
    """

    model: str | None = None
    """For `{model}`. In `keys`, `{PROVIDER}` stands for its part before a slash, in capitals."""
    output: Format = "text"
    """The format of what it writes."""

    def __post_init__(self) -> None:
        if self.model and "/" in self.model:
            provider = re.sub(r"\W", "_", self.model.partition("/")[0]).upper()
            object.__setattr__(self, "keys", tuple(each.replace(_PROVIDER, provider) for each in self.keys))

    def check(self) -> None:
        super().check()
        if any(_PROVIDER in each for each in self.keys):
            raise InputError(
                f"{self.name} needs a `model` with its provider, such as "
                f"+agents.{self.name}.model=anthropic/claude-sonnet-4-6."
            )
        if self.model and not self._uses("model"):
            raise InputError(f"{self.name} has a `model`, but its command has no {{model}} to put it in.")
        self._words(dict.fromkeys(("prompt", "prompt_file", "output_file"), "x"))

    async def work(self, desk: Desk, prompt: str, account: Account) -> None:
        prompt_file, output_file = desk.leave("prompt.md", prompt), desk.leave("output", "")
        files = {"prompt_file": str(prompt_file), "output_file": str(output_file)}
        argv = self._words({"prompt": _as_word(prompt, str(prompt_file)), **files})
        if not self._uses("output_file"):
            argv = [*_INTO_FILE, str(output_file), *argv]
        stdin = "" if self._uses("prompt") or self._uses("prompt_file") else prompt
        started = time.monotonic()
        # A file outlasts a time-out. It is opened first, as the program could put a link in its place.
        with output_file.open("rb") as written:
            try:
                finished = await desk.run(argv, timeout=2 * self.timeout, stdin=stdin)
            except asyncio.CancelledError:
                told = self._read(written, account)
                timed_out = time.monotonic() - started > 0.9 * self.timeout
                # Some programs retry for ever, and an outage is no attempt.
                if timed_out and self.output != "text" and not told.worked:
                    silence = f"Its model gave no answer within its `timeout` of {self.timeout:g} s."
                    raise self._failure(f"{silence} {told.complaint}", maybe_billed=True) from None
                raise
            told = self._read(written, account)
        self._conclude(told, finished, account)

    def _read(self, written: BinaryIO, account: Account) -> Told:
        left_out = written.seek(max(0, os.fstat(written.fileno()).st_size - MAX_OUTPUT_BYTES))
        told = READERS[self.output](written.read(MAX_OUTPUT_BYTES).decode("utf-8-sig", "replace"))
        if left_out and self.output == "opencode":  # It gives no total.
            told.usage = None
        account.text, account.actions = told.text, told.actions
        return told

    def _conclude(self, told: Told, finished: Finished, account: Account) -> None:
        if finished.exceeded:
            account.problem = f"Its turn went over the sandbox's limit on {finished.exceeded}."
        elif told.problem or (told.ended and not told.failure and finished.status == 0):
            account.usage, account.problem = told.usage, told.problem
        elif told.failure:
            raise self._failure(told.failure, maybe_billed=told.worked)
        else:
            unseen = self.output == "text" and finished.status not in _NOT_STARTED
            how = f"It exited with status {finished.status}."
            if finished.status == 0:
                how = f"It wrote no result in the format `{self.output}`."
            said = finished.output.strip() or told.complaint or told.text
            raise self._failure(f"{how} {self._end_of(said)}", maybe_billed=told.worked or unseen)

    def _failure(self, cause: str, *, maybe_billed: bool) -> ProviderError:
        given = ", ".join([*self._passed_on, *self._logins]) or "none"
        return ProviderError(
            f"{self.name} cannot work: {self.redacted(cause).strip()[: 2 * _QUOTED]}\n"
            f"Of its `keys` and `login` it got: {given}. Run {self.argv[0]} yourself once, "
            "which also renews a login, and check the agent's `command`.",
            maybe_billed=maybe_billed,
        )

    def _end_of(self, said: str) -> str:
        """A key is blanked out first, since the cut could leave half of it."""
        return self.redacted(_COLOUR.sub("", said))[-_QUOTED:]

    def _uses(self, placeholder: str) -> bool:
        return any(f"{{{placeholder}}}" in word for word in self.argv)

    def _words(self, of_turn: dict[str, str]) -> list[str]:
        """The command, filled in. An option such as `--model={model}` is left out if it has no value."""
        usd = f"{self.turn_usd:f}".rstrip("0").rstrip(".") if self.turn_usd else ""
        values = {"model": self.model or "", "turn_usd": usd, **of_turn}
        words = []
        for word in self.argv:
            unset = [name for name in _PLACEHOLDER.findall(word) if not values[name]]
            if not unset:
                words.append(_PLACEHOLDER.sub(lambda found: values[found[1]], word))
            elif not word.startswith("-"):
                raise InputError(f"The command of {self.name} has {{{unset[0]}}}, so set its `{unset[0]}`.")
        return words


def _as_word(prompt: str, file: str) -> str:
    """`prompt` as an argument that no program takes for an option."""
    if "\0" in prompt or len(encode(prompt)) > MAX_WORD_BYTES:
        return f"Your task is in the file {file}. Read all of it, and do as it says."
    return f" {prompt}" if prompt.startswith("-") or not prompt else prompt
