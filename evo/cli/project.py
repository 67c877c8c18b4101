"""`evo init` and `evo doctor`. Each returns its exit status."""

import json
import sys
from argparse import Namespace
from contextlib import suppress

from rich.prompt import Prompt
from rich.text import Text

from evo.cli.terminal import console, harmless, say, short, show_log, suggest
from evo.core.errors import InputError
from evo.experiment import env_file
from evo.experiment.overrides import from_command_line
from evo.experiment.settings import Config
from evo.project import init as starting
from evo.project.doctor import examine
from evo.project.survey import Survey

_STYLES = {"ok": "green", "note": "yellow", "failed": "bold red"}


def init(arguments: Namespace) -> int:
    """`evo init`."""
    show_log()
    if arguments.trust:
        return _trust(arguments)
    typed = starting.typed_keys(arguments.keys)
    attended = not typed.pop("ci", False) and sys.stdin.isatty() and sys.stdout.isatty()
    path = starting.target(user=arguments.user, force=arguments.force)
    env_file.load_all()
    found = Survey.take(of_project=not arguments.user)
    _print_survey(found, of_project=not arguments.user)
    chosen = "models" in typed or any("models" in each.choices for each in starting.weaker_files(path))
    if attended and found.paid and not chosen:
        typed = _ask(found) | typed
    text = starting.draft(path, typed, found)
    config = starting.write(path, text)
    say(f"\nWrote {short(path)}:")
    say("\n".join(f"  {line}" for line in text.splitlines() if line[:1] not in "#"))
    _print_next(config, found, user=arguments.user)
    return 0


def doctor(arguments: Namespace) -> int:
    """`evo doctor`."""
    show_log()
    checks = []
    for check in examine([from_command_line(each) for each in arguments.keys], arguments.config_dir):
        checks.append(check)
        if not arguments.json:
            status = Text(f"{check.status:7}", _STYLES[check.status])
            console.print(status, harmless(f"{check.name:11} {check.detail}").replace("\n", "\n" + " " * 20))
    failed = [each.name for each in checks if each.status == "failed"]
    if arguments.json:
        print(json.dumps({"ok": not failed, "checks": list(map(vars, checks))}, indent=2))
    else:
        console.print(
            f"\nA run could not start: see {', '.join(failed)}." if failed else "\nNo check failed."
        )
    return int(bool(failed))


def _trust(arguments: Namespace) -> int:
    if arguments.keys or arguments.user or arguments.force:
        raise InputError("--trust writes no file, so it takes no keys, --user or --force. Type it alone.")
    for path, shown in starting.trust_project():
        say(f"Trusted {short(path)}" + f", until one of these changes:\n{shown}" * bool(shown))
    return 0


def _print_survey(found: Survey, *, of_project: bool) -> None:
    lists = {"Agents": found.agents, "Keys": list(found.keys.values()), "Ollama": found.ollama_models}
    lists |= {"Tests": [found.test or ""]} if of_project else {}
    for name, each in lists.items():
        say(f"{name + ':':8}{', '.join(each) or 'none found'}")


def _ask(found: Survey) -> Config:
    free = ["ollama", "offline"] if found.ollama_models else ["offline"]
    question = f"\nWho writes the patches? All but {' and '.join(free)} may cost money"
    with suppress(EOFError):
        return {"models": Prompt.ask(Text(question), choices=[*free, *found.paid], default=free[0])}
    return {}


def _print_next(config: Config, found: Survey, *, user: bool) -> None:
    offline = "OfflineAgent" in str(config["models"])
    models = f" models={next(iter(found.paid), 'anthropic')}" if offline else ""
    steps = {
        "To check that all of it works": "evo doctor",
        "To mend the failing tests": "evo run",
        "To have a wish carried out" + " by a paid model" * offline: f'evo run goal="..."{models}',
    }
    console.print()
    for purpose, command in ({"To set up a project, in its folder": "evo init"} if user else steps).items():
        suggest(purpose, command)
