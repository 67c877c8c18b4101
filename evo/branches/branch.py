"""An evo branch. All that evo knows of one is in the trailers of its commits."""

import os
import re
import shlex
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from evo.branches import trees
from evo.branches.repository import Repository
from evo.branches.runs import DESKS, StoredRun
from evo.core.errors import InputError, did_you_mean

PREFIX = "evo/"
PLAN = "PLAN.md"
DETACHED = "HEAD"
"""The base of a branch that was made while none was checked out."""
MAX_COMMITS = 1000

Step = Literal["plan", "patch", "tests"]
_TRAILER = re.compile(r"^Evo-(\w+): (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Commit:
    """A commit, with evo's trailers apart from its text."""

    id: str
    text: str
    trailers: Mapping[str, str]

    def is_of(self, run: StoredRun) -> bool:
        """Whether it came from `run`."""
        return self.trailers.get("Run", "").startswith(run.id)


@dataclass(frozen=True)
class Branch:
    """A branch as it was when it was read. `commits` go from its tip back to the one that evo began with."""

    repo: Repository
    name: str
    commits: tuple[Commit, ...]

    @classmethod
    def read(cls, repo: Repository, name: str) -> "Branch | None":
        """`None` unless evo made it."""
        options = ("--first-parent", "--no-show-signature", f"--max-count={MAX_COMMITS}", "--format=%H%n%B")
        commits = []
        for row in repo.listed("log", *options, f"refs/heads/{name}", "--"):
            id_, _, message = row.partition("\n")
            text, _, last = message.strip().rpartition("\n\n")
            commits.append(Commit(id_, text, dict(_TRAILER.findall(last))))
            if "Base" in commits[-1].trailers:
                return cls(repo, name, tuple(commits))
        return None

    @classmethod
    def begin(cls, repo: Repository, name: str, commit: str) -> "Branch":
        """A new branch at `commit`."""
        repo.run("branch", "--no-track", "--", name, commit)
        return cls(repo, name, ()).again()

    def again(self) -> "Branch":
        """The branch as it is now."""
        return Branch.read(self.repo, self.name) or self

    def moved(self, commit: str) -> "Branch":
        """Move it on to `commit`."""
        if commit != self.tip:
            self.repo.advance(self.name, self.tip, commit)
        return self.again()

    @property
    def tip(self) -> str:
        """Its last commit."""
        return self.commits[0].id

    @property
    def fork(self) -> str:
        """The commit from which it started."""
        return f"{self.commits[-1].id}^"

    @property
    def base(self) -> str | None:
        """The branch from which it started."""
        return None if (name := self.commits[-1].trailers["Base"]) == DETACHED else name

    @property
    def desk(self) -> Path:
        """Its folder in git's own."""
        return desk_of(self.repo, self.name)

    def last(self, *steps: Step) -> Commit | None:
        """The last commit that evo made for one of `steps`."""
        return next((each for each in self.commits if each.trailers.get("Step") in steps), None)

    @property
    def has_tests(self) -> bool:
        """Whether the model-written tests of its patch were committed too."""
        return self.last("patch", "tests") != self.last("patch")

    @property
    def is_replanned(self) -> bool:
        """Whether a plan was committed after its last patch."""
        return self.last("plan", "patch") != self.last("patch")

    def summary(self, last: Commit) -> str:
        """The text of its commit `last`; if that is one gain or one spec of several, an account of all."""
        if not last.trailers.keys() & {"Goal", "Spec"}:
            return last.text
        patches = [each for each in reversed(self.commits) if each.trailers.get("Step") == "patch"]
        subjects = [each.text.partition("\n")[0] for each in patches]
        goals = dict.fromkeys(
            each.trailers.get("Goal", line) for each, line in zip(patches, subjects, strict=True)
        )
        return "\n".join([subject("; ".join(goals)), "", *(f"- {each}" for each in subjects)])

    def run_of(self, commit: Commit | None) -> StoredRun | None:
        """The run that a commit came from, unless its folder is gone."""
        with suppress(InputError):
            if commit and "Run" in commit.trailers:
                run = StoredRun.at(self.repo.common / commit.trailers["Run"].partition(" ")[2])
                return run if commit.is_of(run) else None
        return None

    def with_plan_of(self, source: str, tree: str) -> str:
        """`tree`, with PLAN.md as the commit `source` has it or lacks it, if this is a planned branch."""
        files = {PLAN: trees.entry(self.repo, source, PLAN)} if self.last("plan") else {}
        return trees.changed(self.repo, trees.tree_of(self.repo, tree), files)

    def command(self, verb: str) -> str:
        """What to type to do `verb` to this branch."""
        return shlex.join(["evo", verb, self.name])


def desk_of(repo: Repository, name: str) -> Path:
    """The folder, in git's own, of the branch `name`, which need not have begun."""
    return repo.common / DESKS / name.removeprefix(PREFIX).replace("/", "-")


@contextmanager
def alone_on(repo: Repository, name: str) -> Iterator[None]:
    """Keeps other processes off the branch `name`."""
    (desk := desk_of(repo, name)).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(desk / "lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"Another process is working on {name}. Wait for it, or stop it.") from None
    with lock:
        yield


def branches(repo: Repository) -> list[Branch]:
    """All that evo made, the newest first."""
    names = repo.ask(
        "for-each-ref", "--sort=-committerdate", "--format=%(refname:strip=2)", f"refs/heads/{PREFIX}"
    )
    return [branch for name in names.splitlines() if (branch := Branch.read(repo, name))]


def find(name: str | None, *, having: Step | None = None) -> Branch:
    """The branch that is named; else the one that is checked out, or the only one that is `having` a step."""
    repo = Repository.around(Path.cwd())
    known = {each.name: each for each in branches(repo)}
    if not known:
        raise InputError('There is no evo branch here. Make one with evo apply, or with evo plan "wish".')
    if name is not None:
        if (full := PREFIX + name.removeprefix(PREFIX)) not in known:
            raise InputError(f"There is no evo branch {full}. {did_you_mean(full, known)}")
        return known[full]
    if (current := repo.current) in known:
        return known[current]
    fit = [each for each in known.values() if having and each.last(having)] or list(known.values())
    if fit[1:]:
        raise InputError(f"Name one of the branches: {', '.join(each.name for each in fit)}.")
    return fit[0]


def new_name(repo: Repository, given: str | None, words: str) -> str:
    """The name that was `given`, if it is free; or a free one that is made of `words`."""
    if repo.tip(PREFIX[:-1]):
        raise InputError(
            f"Git cannot have {PREFIX}NAME beside the branch evo. Rename it: git branch -m evo NAME"
        )
    if given is not None:
        name = PREFIX + given.removeprefix(PREFIX)
        if not re.fullmatch(r"evo/\w[\w.-]{0,79}", name) or not repo.maybe(
            "check-ref-format", "--branch", name
        ):
            raise InputError(f"'{given}' cannot name a branch. Use up to 80 letters, digits, - and _.")
        if repo.tip(name):
            raise InputError(
                f"There is a branch {name} already. Give another name, or drop it with evo abort."
            )
        return name
    short = textwrap.wrap(" ".join(re.findall(r"[^\W_]+", words.lower())), 40) or ["patch"]
    stem = PREFIX + short[0].replace(" ", "-")
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if not repo.tip(name))


def message(text: str, step: Step, **trailers: str) -> str:
    """A commit's message."""
    lines = (f"Evo-{key.title()}: {value}\n" for key, value in {"step": step, **trailers}.items())
    return f"{text.replace(chr(0), '').strip()}\n\n{''.join(lines)}"


def reference(repo: Repository, run: StoredRun) -> str:
    """The trailer by which `run_of` finds a run from any worktree. It is pushed, so its path is relative."""
    return f"{run.id} {os.path.relpath(run.folder, repo.common)}"


def subject(goal: str) -> str:
    """The first line of a commit for `goal`."""
    first = re.split(r"[\0\r\n]", goal.strip())[0].lstrip("# ").rstrip().removesuffix(".")
    return first if len(first) <= 72 else f"{textwrap.wrap(first, 69)[0]}..."
