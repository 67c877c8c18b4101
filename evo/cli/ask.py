"""`evo ask`."""

import logging
import re
import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from evo.analysis import debates
from evo.analysis.result import Result
from evo.analysis.sources import sources
from evo.cli.person import AtTerminal
from evo.cli.summary import more_budget
from evo.cli.tables import print_blocks
from evo.cli.terminal import console, say, short, show_log
from evo.core.errors import EvoError, InputError
from evo.experiment.asking import config_to_ask
from evo.experiment.conduct import conduct
from evo.experiment.folder import RunFolder
from evo.experiment.overrides import from_command_line
from evo.experiment.plan import Plan
from evo.journal import Entry
from evo.journal.debates import Speech
from evo.journal.records import CUT_SHORT

log = logging.getLogger(__name__)


def ask(arguments: Namespace) -> int:
    """`evo ask`."""
    show_log()
    if re.fullmatch(r"\+*[\w.]+=\S*", arguments.question):
        raise InputError(f'The question comes first: evo ask "QUESTION" {arguments.question}')
    target = debates.checked_target(arguments.save, (".md", ".json")) if arguments.save else None
    overrides = [from_command_line(each) for each in arguments.keys]
    config = config_to_ask(arguments.question, overrides, arguments.config_dir)
    stream = _Stream()
    result, plan = conduct(
        config, plots=False, watch=(lambda *_: nullcontext()) if arguments.json else stream
    )
    if found := debates.Proceedings.of(result.folder):
        if arguments.json:
            console.out(found.to_json(), end="")
        else:
            stream.finish(found)
        if target:
            debates.save(found, target)
    elif result.stop_reason == "minutes":
        log.warning("budget.minutes was used up before the debate began.")
    if not arguments.json:
        _say_how_to_go_on(arguments, result, plan)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if result.error:
        raise EvoError(result.error)
    return 0


class _Stream:
    """Prints each speech once, as it is journaled."""

    def __init__(self) -> None:
        self._shown: set[Speech] = set()
        self._live = False

    @contextmanager
    def __call__(self, plan: Plan, folder: RunFolder) -> Iterator[AtTerminal]:
        say(f"A council with {plan.ensemble.label}", "dim")
        earlier = debates.Proceedings.of(folder.path)
        for speech in earlier.speeches if earlier else ():
            if speech.text:
                self._show(speech)
        folder.journal.follow(self._take, only=Speech)
        self._live = True
        yield AtTerminal(None)

    def finish(self, found: debates.Proceedings) -> None:
        """Print what has not been shown yet, and how it ended."""
        for speech in found.speeches:
            self._show(speech)
        print_blocks(found.statistics, "the transcript has all", most=20)
        console.print(f"\n{found.outcome}", style="bold yellow" if found.degraded else "bold green")
        for reason in (*found.degraded, *([] if found.verdict else ["There is no verdict."])):
            say(reason, "yellow")
        if cited := sources(found.folder):
            say("\n  ".join(["Sources:", *cited]))
        say(f"Transcript: {short(found.folder / 'debate.md')}, with debate.json beside it")

    def _take(self, entry: Entry) -> None:
        if self._live:  # An earlier process may have been refused a speech that is yet to come.
            self._show(entry.parse(Speech))

    def _show(self, speech: Speech) -> None:
        if speech not in self._shown:
            self._shown.add(speech)
            when = f"Round {speech.round}" if speech.round else "Verdict"
            say(f"\n{when} · {speech.member} ({speech.agent})", "bold cyan")
            text = speech.text or f"Not heard: {speech.problem}"
            say(text, None if speech.text else "yellow")


def _say_how_to_go_on(arguments: Namespace, result: Result, plan: Plan) -> None:
    """The same question in the same folder resumes the run, and streams what is left."""
    more = more_budget(result, plan.config)
    if not more and result.stop_reason not in CUT_SHORT:
        return
    typed = [*arguments.keys, f"out={short(result.folder)}", *filter(None, [more])]
    latest = {each.partition("=")[0]: each for each in typed}
    words = [arguments.question, *latest.values()]
    for option, value in {"--save": arguments.save, "--config-dir": arguments.config_dir}.items():
        words += [option, value] if value else []
    say(f"To go on: {shlex.join(['evo', 'ask', *words])}", "cyan")
