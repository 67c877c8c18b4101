"""The tools: how each is started, what its prompts show, what form a reply takes, and what it evaluated."""

import json
import math
import re
import sys
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import evo
from benchmarks.peers.environments import python_with
from benchmarks.peers.work import Edit, Work
from evo import journal
from evo.core.task import DEFAULT_GOAL
from evo.journal.records import Proposed

DRIVERS = Path(__file__).with_name("drivers")


@dataclass(frozen=True)
class Job:
    """What a tool is told. The drivers read it from `job.json`."""

    url: str
    repo: str
    path: str
    python: str
    pytest: str
    calls: int
    workers: int
    """Evaluations at once."""
    window: int | None
    """Candidates under way at once. Only evo takes `None`, for its default."""
    seed: int
    tested: bool
    """Whether a peer runs the tests. evo always does."""
    memo: list[str]
    """If there are any, a peer runs the tests only once for each set of these texts that a program holds."""
    goal: str = DEFAULT_GOAL


@dataclass(frozen=True)
class Verdict:
    """A finished evaluation."""

    score: float
    """The share of the tests that pass."""
    stamp: int
    """The number of the call that made the candidate, if the model stamps its edits; 0 for the start."""
    time: float = math.inf
    """When a peer's evaluation ended, on the system's monotonic clock."""


@dataclass(frozen=True)
class Tool(ABC):
    """A tool under comparison."""

    name: str
    release: str

    @abstractmethod
    def prepare(self, job: Job, folder: Path) -> list[str]:
        """Write what it needs into `folder`, and return the command to run there."""

    @abstractmethod
    def shown(self, prompt: str, work: Work) -> str:
        """What `prompt` shows of the file that is to be edited: no other program, and no diff."""

    @abstractmethod
    def reply(self, prompt: str, work: Work, edit: Edit) -> str:
        """`edit`, in the form that `prompt` asks for."""

    @abstractmethod
    def verdicts(self, folder: Path) -> list[Verdict]:
        """The evaluations that ran to their end in `folder`."""


class Evo(Tool):
    """Its command, with every default but for the endpoint, the workers, the window and the budget."""

    def prepare(self, job: Job, folder: Path) -> list[str]:
        task = Path(job.repo).parent
        (task / "task.yaml").write_text(json.dumps({"python": job.python, "test": f"pytest {job.pytest}"}))
        keys = [f"task={task}", "out=out", f"seed={job.seed}", f"budget.candidates={job.calls}"]
        keys += ["models=endpoint", f"models.api_base={job.url}", "models.fast.name=stand-in"]
        keys += [f"workers={job.workers}", *([f"window={job.window}"] if job.window else [])]
        this_evo = f"PYTHONPATH={Path(evo.__file__).parents[1]}"
        return ["env", this_evo, "EVO_IGNORE_FILES=1", sys.executable, "-m", "evo", "run", *keys]

    def shown(self, prompt: str, work: Work) -> str:
        return "\n".join(_fenced(prompt, after=rf"{re.escape(work.path)}[^\n]*\n"))

    def reply(self, prompt: str, work: Work, edit: Edit) -> str:
        return f"{work.path}\n{_block(edit)}"

    def verdicts(self, folder: Path) -> list[Verdict]:
        proposals = [entry.parse(Proposed) for entry in journal.read(folder / "out") if entry.holds(Proposed)]
        return [
            Verdict(proposal.fitness, _newest(re.findall(r" _ = (\d+)", proposal.diff)))
            for proposal in proposals
            if proposal.fitness is not None and proposal.reason is None
        ]


@dataclass(frozen=True)
class Peer(Tool):
    """A tool from PyPI, which a driver of ours runs in an environment of its own."""

    driver: str
    heading: str
    """What stands above the current program in its prompts."""

    def prepare(self, job: Job, folder: Path) -> list[str]:
        (folder / "job.json").write_text(json.dumps(asdict(job)))
        (folder / "verdicts.jsonl").touch()
        return [str(python_with(self.release)), str(DRIVERS / self.driver)]

    def shown(self, prompt: str, work: Work) -> str:
        return _fenced(prompt, after=rf"{self.heading}\n[^`]*")[0]

    def verdicts(self, folder: Path) -> list[Verdict]:
        lines = (folder / "verdicts.jsonl").read_text().split("\n")[:-1]
        return [Verdict(score, _newest(stamps), time) for time, score, stamps in map(json.loads, lines)]


class OpenEvolve(Peer):
    """It asks for SEARCH/REPLACE blocks."""

    def reply(self, prompt: str, work: Work, edit: Edit) -> str:
        return _block(edit)


class Shinka(Peer):
    """It asks now for SEARCH/REPLACE blocks and now for the whole program."""

    def reply(self, prompt: str, work: Work, edit: Edit) -> str:
        preamble = "<NAME>\nedit\n</NAME>\n\n<DESCRIPTION>\nAn edit.\n</DESCRIPTION>\n\n"
        if "<DIFF>" in prompt:
            return f"{preamble}<DIFF>\n{_block(edit)}</DIFF>"
        program = self.shown(prompt, work).replace(*edit)
        # Asked to cross two programs, any model would also take over what the other one has mended.
        for partner in _fenced(prompt, after="# Crossover Inspiration Programs\n"):
            for fault in work.faults:
                if fault.wrong not in partner:
                    program = program.replace(fault.wrong, fault.right)
        return f"{preamble}<CODE>\n```python\n{program}\n```\n</CODE>"


class Gepa(Peer):
    """It asks for the whole program."""

    def reply(self, prompt: str, work: Work, edit: Edit) -> str:
        return f"```python\n{self.shown(prompt, work).replace(*edit)}\n```"


EVO = Evo("evo", f"evo-search=={version('evo-search')}")
TOOLS: dict[str, Tool] = {
    "evo": EVO,
    "openevolve": OpenEvolve("OpenEvolve", "openevolve==0.4.0", "run_openevolve.py", "# Current Program"),
    "shinka": Shinka("ShinkaEvolve", "shinka-evolve==0.0.7", "run_shinka.py", "# Current program"),
    "gepa": Gepa("GEPA", "gepa==0.1.4", "run_gepa.py", "## Current Component"),
}


def _fenced(prompt: str, after: str) -> list[str]:
    return [code for _, code in re.findall(rf"(?ms)^{after}^(```+)\w*\n(.*?)\n\1$", prompt)]


def _block(edit: Edit) -> str:
    return "<<<<<<< SEARCH\n{}\n=======\n{}\n>>>>>>> REPLACE\n".format(*edit)


def _newest(stamps: list[str]) -> int:
    return max(map(int, stamps), default=0)
