"""Who did what in a run, and what that cost. A call carries a model's name, so its place tells the agent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from evo.core.candidate import digest
from evo.core.model import Usage
from evo.journal import Entry, total
from evo.journal.records import Call, Ending, Grade, Planned, Proposed, Rating

NO_AUTHOR = "(no author)"
"""Of a plan that came without `plan.author`, or for which the goal had to stand in."""
EDITED = " (edited)"
"""After a planner's name, once a person has changed its plan."""
_ROLES = {
    "reproduce": "test",
    "criteria": "review",
    "confidence": "review",
    "clarify": "plan",
    "hypotheses": "plan",
    "interview": "plan",
    "spec": "plan",
}
"""By a call's purpose. Any other is its own role, unless the call came before the plan, and so served it."""


@dataclass
class Bill:
    """What one call cost."""

    model: str
    purpose: str
    index: int
    """Of its proposal; -1 if it serves none."""
    usage: Usage | None
    """`None` if the server did not say."""
    agent: str | None = None

    @property
    def counted(self) -> bool:
        """Whether its tokens are known. A turn that was not free, and has none, did not count them."""
        return self.usage is not None and bool(self.usage.tokens or self.usage.usd == 0)


def cost_of(bills: list[Bill]) -> dict[str, Any]:
    """One reply without usage makes the sum unknown: the rest alone would pass for the whole."""
    usages = [bill.usage for bill in bills if bill.usage]
    usage = total(usages)
    return {
        "model_calls": len(bills),
        "tokens": usage.tokens if all(bill.counted for bill in bills) else None,
        "usd": usage.usd if len(usages) == len(bills) else None,
    }


class Credit:
    """Follows a journal. A bill goes to the agent that the next record at its place names."""

    def __init__(self) -> None:
        self.bills: list[Bill] = []
        self.planner: str | None = None
        self.actions = 0
        self._before_the_plan = 0
        self._unclaimed: defaultdict[str, list[Bill]] = defaultdict(list)
        self._ratings: dict[tuple[str, str], dict[str, float]] = {}
        self._grades: dict[str, bool] = {}

    def __call__(self, entry: Entry) -> None:
        data = entry.data
        self.actions += len(actions_in(entry))
        if entry.holds(Call):
            purpose, _, index = entry.place.partition("/")
            usage = Usage(**data["reply"]["usage"]) if data["reply"]["confirmed"] else None
            bill = Bill(data["model"], purpose, int(index) if purpose == "propose" else -1, usage)
            self.bills.append(bill)
            self._unclaimed[entry.place].append(bill)
        elif entry.holds(Proposed):
            self._claim(f"propose/{data['index']}", data["model"])
        elif entry.holds(Planned):
            self._before_the_plan = self._before_the_plan if self.planner else len(self.bills)
            self.planner = data["author"] or NO_AUTHOR
            # Planners are asked in turn, until one answers.
            asked = [place for place in self._unclaimed if place.startswith("plan/")]
            self._claim(asked[-1] if asked else "", data["author"])
        elif entry.holds(Rating):
            self._claim(entry.place, data["reviewer"])
            pair = data["reviewer"], data["candidate"]
            self._ratings[pair] = data["ratings"] or self._ratings.get(pair, {})
        elif entry.holds(Grade):
            self._grades[entry.key] = data["passed"]

    def _claim(self, place: str, agent: str | None) -> None:
        for bill in self._unclaimed.pop(place, ()):
            bill.agent = agent

    def parts(self, identity: Mapping[str, Any], writers: Iterable[str]) -> list[list[Any]]:
        """The role, name, calls, tokens and dollars of each that took part. `writers` made proposals."""
        groups: dict[tuple[str, str], list[Bill]] = {("propose", name): [] for name in writers}
        groups |= {("review", name): [] for name, _ in self._ratings}
        groups |= {("plan", self.planner): []} if self.planner else {}
        for index, bill in enumerate(self.bills):
            served_the_plan = index < self._before_the_plan and not bill.agent
            role = _ROLES.get(bill.purpose, "plan" if served_the_plan else bill.purpose)
            groups.setdefault((role, bill.agent or _user_of(bill.model, role, identity)), []).append(bill)
        return [[*key, *cost_of(groups[key]).values()] for key in sorted(groups)]

    def ratings(self, ending: Ending | None, *, regraded: bool) -> Iterator[list[Any]]:
        """The reviewer, candidate, ratings and hidden grade. `evo grade` renews only the chosen one's."""
        grades = {} if regraded else self._grades
        if ending and ending.hidden_passed is not None:
            grades = grades | {digest(ending.best.id): ending.hidden_passed}
        for (reviewer, candidate), ratings in self._ratings.items():
            yield [reviewer, candidate, ratings, grades.get(digest(candidate))]


def actions_in(entry: Entry) -> Sequence[str]:
    """The tools that an agent used, a line each."""
    if entry.kind == "ToolUse":  # By name, or a list of runs would wait for the agents to load.
        return [f"{entry.data['tool']} {entry.data['arguments']}"]
    return entry.data["reply"].get("actions", ()) if entry.holds(Call) else ()


def forecast(ratings: Mapping[str, float]) -> float:
    """A rating as the chance that the patch is right: its `correctness`, else the mean of its criteria."""
    return ratings["correctness"] if "correctness" in ratings else fmean(ratings.values())


def _user_of(model: str, role: str, identity: Mapping[str, Any]) -> str:
    """Where no record names the agent: the one that asks `model`, and of several, the one in the role."""
    keys = [key for key, value in identity.items() if value == model and key.endswith(".name")]
    users = [identity.get(key.replace(".model.name", ".name"), model) for key in keys]
    named = identity.get(f"roles.{role}") or []
    in_role = (each for each in users if each in ([named] if isinstance(named, str) else named))
    return str(next(in_role, model if model in users or not users else users[0]))
