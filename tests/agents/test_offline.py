import asyncio
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest

from evo.agents import OfflineAgent
from evo.agents.offline import RETREAT, STALL
from evo.core.brief import Brief
from evo.core.candidate import Candidate
from evo.core.evaluation import Evaluation, Scored
from evo.core.report import Failure, Line, Suspect
from evo.runtime import ExhaustedError

START = Candidate({"a.py": "def f(a, b):\n    return a[0] + b < 2\n", "b.py": "LIMIT = 1\n"})


def brief(candidate, focus="one", message="wrong", fitness=0.0):
    failures = {test: Failure(message) for test in ("one", "two")}
    parent = Scored(candidate, Evaluation(fitness=fitness, failures=failures), 0)
    return Brief("", parent, focus, (Suspect(Line("a.py", 2), 1.0),))


def proposals(briefs, wide=True):
    agent, step = OfflineAgent(wide), SimpleNamespace(turn=nullcontext(), run=SimpleNamespace(shared={}))
    return [each.parent.candidate.changed(asyncio.run(agent.edit(step, each))) for each in briefs]


def test_failures_with_one_cause_share_one_order():
    assert proposals([brief(START), brief(START, "two")] * 5) == proposals([brief(START)] * 10)


@pytest.mark.parametrize(("message", "again"), [("wrong", False), ("otherwise wrong", True)])
def test_a_mutation_is_tried_again_only_when_the_failure_has_changed(message, again):
    other = START.changed({"b.py": "LIMIT = 2\n"})
    first, second = proposals([brief(START), brief(other, message=message)])
    assert (first["a.py"] == second["a.py"]) == again


def test_a_stalled_search_gives_the_unpatched_code_what_a_wrong_parent_used_up():
    wrong = brief(START.changed({"b.py": "LIMIT = 2\n"}), fitness=0.5)
    made = proposals([brief(START), *[wrong] * (STALL + 2 * RETREAT)])[1:]
    assert all("b.py" in each.changes for each in made[:STALL])
    back = [each["a.py"] for each in made if "b.py" not in each.changes]
    assert back == [each["a.py"] for each in made[:2]]


def test_a_mutation_is_tried_in_each_of_two_places_that_read_alike():
    twin = "def {}(a, b):\n    c = 0\n    c += a {} b\n    return c\n"
    twins = brief(Candidate({"a.py": twin.format("one", "-") + twin.format("two", "-")}))
    twins = replace(twins, suspects=tuple(Suspect(Line("a.py", number), 1.0) for number in (3, 7)))
    made = {each["a.py"] for each in proposals([twins] * 20, wide=False)}
    assert made >= {twin.format("one", first) + twin.format("two", second) for first, second in ("+-", "-+")}


def test_the_mutations_run_out():
    with pytest.raises(ExhaustedError):
        proposals([brief(START)] * 200, wide=False)
