"""`evo team`."""

import shlex
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from evo.branches.branch import subject
from evo.branches.repository import Repository
from evo.cli.terminal import say, suggest
from evo.core.errors import InputError
from evo.core.task import DEFAULT_GOAL
from evo.experiment.plan import RUNS
from evo.serve.service.shape import explain
from evo.serve.teams import Job, TeamInfo, TeamService, Wish, ordering, presence
from evo.serve.teams.office import Office

_SHOWN = 10
"""Of the jobs that are over."""
_OVER = ("finished", "cancelled")


def add(arguments: Namespace) -> int:
    """`evo team add`."""
    ordering.add(office := Office(arguments.name), arguments.keys)
    return _show(office)


def remove(arguments: Namespace) -> int:
    """`evo team remove`."""
    ordering.remove(office := Office.find(arguments.name), arguments.keys)
    return _show(office)


def start(arguments: Namespace) -> int:
    """`evo team start`."""
    office = Office(arguments.name)
    if arguments.keys or not office.orders.repos:
        ordering.add(office, arguments.keys)
    else:
        ordering.check(office, office.orders.repos, office.orders.keys)
    address = presence.set_to_work(office, arguments.port)
    if arguments.port and f":{arguments.port}/" not in address:
        say("The teams' server is running already, and keeps its port.")
    return _show(office)


def stop(arguments: Namespace) -> int:
    """`evo team stop`."""
    ordering.rest(office := Office.find(arguments.name))
    return _show(office)


def wish(arguments: Namespace) -> int:
    """`evo team wish`."""
    office = Office.find(arguments.name)
    repo = arguments.repo and ordering.repository(arguments.repo)
    if not repo and office.orders.repos[1:]:
        with suppress(InputError):
            repo = ordering.repository(".")
    try:
        asked = Wish(text=arguments.text, repo=repo)
    except ValidationError as error:
        raise InputError(explain(error.errors())) from None
    job = _service().wish(office.name, asked)
    say(f"Job {job.id} will work on the last commit of {job.repo}, without any unsaved work.\n")
    return _show(office)


def status(arguments: Namespace) -> int:
    """`evo team status`. A team whose files are damaged hides no other."""
    if arguments.name:
        return _show(Office.find(arguments.name))
    for index, team in enumerate(_teams()):
        if index:
            say("")
        _show(Office(team.name))
    return 0


def list_teams(_: Namespace) -> int:
    """`evo team list`."""
    for team in (teams := _teams()):
        state, count = "at work" if team.at_work else "resting", sum(j.status not in _OVER for j in team.jobs)
        width = max(len(each.name) for each in teams)
        say(f"{team.name:{width}}  {state}  {count} open  {', '.join(team.repos)}".rstrip())
    return 0


def _teams() -> list[TeamInfo]:
    if not Office.all():
        say("There is no team yet. In a repository, type: evo team start NAME")
    return _service().teams()


def _service() -> TeamService:
    return TeamService(Path(RUNS), Path.cwd())


def _show(office: Office) -> int:
    service, orders = _service(), office.orders
    team, address = service.team(office.name), presence.address()
    gone = "has lost its server" if orders.at_work else "is resting"
    say(f"{team.name} {'is at work' if team.at_work else gone}.", "bold")
    facts = {
        "page": team.at_work and f"{address}#/team/{team.name}",
        "repositories": ", ".join(team.repos),
        "keys": shlex.join(orders.keys),
        "folder": str(office.folder.path),
    }
    for name, value in facts.items():
        if value:
            say(f"  {name:13} {value}")
    for index, job in reversed(list(enumerate(team.jobs))):
        if index < _SHOWN or job.status not in _OVER:
            _show_job(service, team, job)
    _suggest(team)
    return 0


def _show_job(service: TeamService, team: TeamInfo, job: Job) -> None:
    where = f" ({Path(job.repo).name})" if team.repos != [job.repo] and job.repo else ""
    say(f"{job.id:>3}  {job.status:9}  {subject(job.wish or DEFAULT_GOAL)}{where}")
    question = service.run(job.run).question if job.run and job.status == "waiting" else None
    for line in (
        question and question.text,
        job.note,
        job.branch and f"It was put on the branch {job.branch}.",
    ):
        if line:
            say(f"{'':16}{line}", "dim")


def _suggest(team: TeamInfo) -> None:
    statuses = {job.status for job in team.jobs}
    if not team.at_work:
        suggest("To set it to work", f"evo team start {team.name}")
    elif statuses & {"waiting", "stopped", "failed"}:
        say(f"Open the page to {'answer' if 'waiting' in statuses else 'retry or cancel a job'}.")
    elif statuses.issubset(_OVER):
        suggest("To give it a job", f'evo team wish {team.name} "Add a /health endpoint"')
    if team.jobs and (job := team.jobs[0]).branch and Repository(Path(job.repo)).tip(job.branch):
        suggest(f"To merge job {job.id}, in {job.repo}", shlex.join(["evo", "merge", job.branch]))
