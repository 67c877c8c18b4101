"""`evo plan` and `evo work`: the two runs of a planned branch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from evo.analysis.credit import EDITED
from evo.analysis.result import Result
from evo.branches import drafts
from evo.branches.applying import start_of, update
from evo.branches.branch import (
    DETACHED,
    PLAN,
    Branch,
    alone_on,
    branches,
    desk_of,
    message,
    new_name,
    reference,
    subject,
)
from evo.branches.copies import copy_task
from evo.branches.repository import Repository
from evo.branches.runs import Source, StoredRun, user_task
from evo.core.candidate import digest
from evo.core.errors import EvoError, InputError
from evo.experiment.composer import Composer
from evo.experiment.overrides import from_command_line, from_python
from evo.experiment.plan import RUNS, identifying
from evo.experiment.settings import Config
from evo.journal.records import CUT_SHORT, Planned
from evo.repo import bundled_tasks
from evo.sandbox import discard

Conduct = Callable[[Config], Result]
_OF_THE_PLAN = ("goal", "plan")
_WHY_NOT = f"the wish and the plan are those of {PLAN}"


@dataclass(frozen=True)
class Keys:
    """What a person typed after `evo plan`, which `evo work` goes on with."""

    typed: tuple[str, ...]


def plan(wish: str, keys: Sequence[str], conduct: Conduct, *, name: str | None = None) -> Branch:
    """Have a plan written, and commit it on a new branch. The same run again gives the same branch."""
    if not wish.strip():
        raise InputError('Say what you wish for: evo plan "Add a /health endpoint".')
    refuse(keys, _OF_THE_PLAN, _WHY_NOT)
    config = config_of(keys, goal=wish, plan={"only": True})
    repo = Repository.around(user_task(config).repo)
    head, base = repo.head, repo.current or DETACHED
    name = new_name(repo, name, subject(wish)) if name is not None else None

    run = StoredRun.at(_ended(conduct(config)).folder)
    planned = run.records(Planned)
    if not planned or not planned[-1].text.strip():
        raise EvoError(f"No plan was written, so there is no branch. {run.result.verdict}")
    run.note(Keys(tuple(keys)))
    for branch in branches(repo):
        if name is None and branch.commits[-1].is_of(run):
            return branch
    description = message(f"Plan: {subject(wish)}", "plan", run=reference(repo, run), base=base)
    commit = drafts.commit_plan(repo, head, drafts.compose(wish, planned[-1].text), description)
    name = name or new_name(repo, None, subject(wish))
    discard(desk_of(repo, name))  # Of a branch that was deleted with git.
    return Branch.begin(repo, name, commit)


def work(branch: Branch, keys: Sequence[str], conduct: Conduct, *, tests: bool) -> tuple[Branch, Result]:
    """Carry out the plan on the branch's own code, and commit the patch if there is one."""
    if not branch.last("plan"):
        raise InputError(f"{branch.name} has no plan to carry out. Type: {branch.command('merge')}")
    refuse(keys, _OF_THE_PLAN, _WHY_NOT)
    with alone_on(branch.repo, branch.name):
        branch = drafts.saved(branch)
        config = _config_to_work(branch, keys)
        result = _ended(conduct(_on_a_copy(branch, config)))
        run = StoredRun.at(result.folder)
        run.note(Source.of(config))
        if result.patch:
            branch = update(branch.again(), run, tests=tests, anew=branch.is_replanned)
    return branch, result


def _config_to_work(branch: Branch, keys: Sequence[str]) -> Config:
    first = branch.commits[-1]
    text, original = drafts.committed(branch, branch.tip), drafts.committed(branch, first.id)
    wish, steps = drafts.parts(text)
    if not steps:
        raise InputError(f"The {PLAN} of {branch.name} holds no plan. Write one in {drafts.draft(branch)}.")
    earlier: list[str] = []
    author = None
    if planning := branch.run_of(first):
        typed = [key for each in planning.records(Keys)[-1:] for key in each.typed]
        replaced = {"out", *(each.partition("=")[0] for each in keys)}
        earlier = [each for each in typed if _group(each) not in replaced]
        earlier += from_python({"task": planning.config["task"]})
        author = planning.records(Planned)[-1].author
    elif not keys:
        raise InputError(
            "The plan's run is gone, with its keys. Give them again, as in: evo work models=NAME"
        )
    author = author + EDITED if author and text != original else author
    goal = wish or drafts.parts(original)[0]
    return config_of([*earlier, *keys], goal=goal, plan={"text": steps, "author": author})


def _on_a_copy(branch: Branch, config: Config) -> Config:
    """The branch's code stays the same whatever the user does meanwhile, so its run can be resumed."""
    task, tree = user_task(config), start_of(branch)
    if not task.repo.is_relative_to(branch.repo.top):
        raise InputError(f"The plan is for {task.repo}. Type this there, or name the code here with task=.")
    copy = copy_task(branch.repo, task, tree, branch.desk / "task" / task.name)
    name = f"{branch.desk.name}-work-{fingerprint(config, tree, copy)}"
    out = config["out"] or str(branch.repo.top / RUNS / name)
    if config["strategy"].get("approval", "") is None and not (config["ci"] or task.folder):
        # The copy is a task folder, on which a team would approve by itself.
        config = config | {"strategy": config["strategy"] | {"approval": "person"}}
    return config | {"task": str(copy), "out": out}


def fingerprint(config: Config, tree: str, copy: Path) -> str:
    """Names a run on a `copy` of `tree`. Unlike a run's usual name, it stays when the budget is raised."""
    return digest([identifying(config), tree, (copy / "task.yaml").read_text("utf-8")])[:8]


def config_of(keys: Sequence[str], **given: object) -> Config:
    """The config of one run, whose task is this repository unless a key or a file names one."""
    config = Composer([*map(from_command_line, keys), *from_python(given)]).single()
    if config is None:
        raise InputError("Those keys make a sweep, and a branch holds one run. Use evo run for a sweep.")
    if config["task"] in bundled_tasks() and "task" not in map(_group, keys):
        return config | {"task": str(Repository.around(Path.cwd()).top)}
    return config


def _group(key: str) -> str:
    return key.partition("=")[0].partition(".")[0].lstrip("+~")


def refuse(keys: Sequence[str], names: Sequence[str], why: str) -> None:
    """Raise `InputError` if one of the typed `keys` sets one of `names`, or a key beneath it."""
    for key in (each.partition("=")[0] for each in keys):
        if any(f"{key.lstrip('+~')}.".startswith(f"{name}.") for name in names):
            raise InputError(f"Leave out {key}: {why}.")


def _ended(result: Result) -> Result:
    if result.stop_reason not in CUT_SHORT:
        return result
    again = "Type the same command again to go on."
    raise EvoError(f"{result.error}\n{again}") if result.error else KeyboardInterrupt(again)
