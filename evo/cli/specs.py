"""`evo spec`, `evo spec lint` and `evo auto`. The lint loads nothing of a run."""

import asyncio
import re
import shlex
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from evo.cli.terminal import console, say, short, show_log, suggest
from evo.core.errors import InputError
from evo.core.paths import expanded
from evo.specs import shelf

_KEY = re.compile(r"[+~]*[\w./@-]+=|~[\w.]+$")


def spec(arguments: Namespace) -> int:
    """`evo spec`."""
    keys = list(arguments.keys)
    if keys[:1] == ["lint"]:
        return lint([expanded(each).absolute() for each in keys[1:]] or [shelf.find(Path.cwd())])
    from evo.cli.person import AtTerminal
    from evo.experiment.conduct import conduct
    from evo.journal.records import Question
    from evo.specs.commands import Sitting

    show_log()
    ideas = [each for each in keys if not _KEY.match(each)]
    keys = [each for each in keys if _KEY.match(each)]
    sitting, person = Sitting(keys, arguments.questions, arguments.council, arguments.name), AtTerminal(None)
    idea = (" ".join(ideas) or asyncio.run(person.answer(Question("What is your idea?"))) or "").strip()
    if not idea:
        raise InputError('Say what the spec is for: evo spec "Add a /health endpoint".')
    options = [f"--questions={arguments.questions}", *["--council"] * arguments.council]
    again = shlex.join(
        ["evo", "spec", idea, *keys, *options, *([f"--name={n}"] if (n := arguments.name) else [])]
    )
    say("Enter skips a question, and `done` ends the interview.", "dim")
    path, result = sitting.write(
        idea, lambda config: conduct(config, plots=False, watch=lambda *_: nullcontext(person))[0], again
    )
    say(f"\n{path.read_text('utf-8')}")
    say(f"The spec is in {short(path)}. {result.cost if result.spent.tokens else ''}", "bold")
    suggest("Read it, name its tests if it has any, and then", "evo auto")
    return 0


def lint(paths: Sequence[Path]) -> int:
    """`evo spec lint`. A file's dependencies are looked for beside it."""
    specs = []
    for path in paths:
        if not path.exists() and path.name != shelf.FOLDER:
            raise InputError(f"There is no {short(path)}. Name a spec, or a folder of them.")
        found = (
            [each for each in shelf.read_all(path.parent) if each.path == path] if path.is_file() else None
        )
        if found == []:
            raise InputError(f"{short(path)} is no spec. A spec is called NAME.md, and not README.md.")
        specs += found or shelf.read_all(path)
    for each in sorted(specs, key=lambda each: each.path):
        for line, message in each.problems:
            say(f"{short(each.path)}:{line}: {message}")
    malformed = sum(bool(each.problems) for each in specs)
    console.print(f"{len(specs) - malformed} of {len(specs)} specs pass.")
    return int(bool(malformed))


def auto(arguments: Namespace) -> int:
    """`evo auto`."""
    from evo.branches.checking import some
    from evo.cli.live import watch
    from evo.experiment.conduct import conduct
    from evo.specs import morning
    from evo.specs.auto import Auto
    from evo.specs.commands import auto_config
    from evo.specs.nights import GOOD

    show_log()
    night = Auto(
        auto_config(arguments.keys),
        lambda config: conduct(config, plots=False, watch=watch)[0],
        arguments.name,
    )
    specs = {str(each.path.relative_to(night.repo.top)) for each in night.specs}
    if unsaved := [path for path in night.repo.unsaved() if path not in specs]:
        say(f"evo auto sees the committed code, without your unsaved work: {some(unsaved)}")
    if night.repo.maybe("merge-base", "--is-ancestor", "HEAD", night.tip) is None:
        say(f"{night.name} lacks your newer commits. To build on those, merge or abort it first.")
    if (cap := night.settings.budget.usd) is not None:
        say(f"The night ends at budget.usd={cap:g}.", "dim")
    with night.alone():
        decisions = night.work()
        report = morning.write(night)
        night.night.finished = not night.halted
        night.night.save()
    say(f"\n{morning.headline(night)}\nMorning report: {short(report)}", "bold")
    if (branch := night.branch) and all(each.state != "broken" for each in decisions):
        suggest("To merge the work, if the tests pass on the result", branch.command("merge"))
    return int(night.error or (night.settings.ci and any(each.state not in GOOD for each in decisions)))
