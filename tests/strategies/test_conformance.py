import random
from contextlib import suppress
from functools import cache

import pytest

import evo
from evo import conformance
from evo.core.errors import EvoError, InputError
from evo.operators import Editor
from evo.repo.bundled import bundled
from tests.tasks import evo_command

STRATEGIES = sorted(file.stem for file in (bundled("configs") / "strategy").glob("*.yaml"))


@cache
def failures(strategy):
    return {each.check: each.problem for each in conformance.check(strategy=strategy) if each.problem}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_conforms(strategy):
    assert failures(strategy) == {}


class Greedy:
    def parent(self, run, start):
        return run.best

    async def search(self, run, start):
        editor = Editor()
        async for _ in run.window(lambda step: editor.edit(step, self.parent(run, start))):
            pass
        return run.best


class Unseeded(Greedy):
    def parent(self, run, start):
        return random.choice([run.best, start])


class Idle(Greedy):
    async def search(self, run, start):
        return start


class Hiding(Greedy):
    async def search(self, run, start):
        with suppress(EvoError):
            await super().search(run, start)
        return run.best


class Endless(Greedy):
    async def search(self, run, start):
        while not run.best.evaluation.passed:
            await super().search(run, start)
        return run.best


@pytest.mark.parametrize(
    ("strategy", "check"),
    [
        (Unseeded, "does not depend on timing"),
        (Unseeded, "resumes after a kill and buys nothing twice"),
        (Idle, "gains with an able model"),
        (Endless, "obeys each budget"),
        (Hiding, "does not hide an outage"),
    ],
)
def test_a_faulty_strategy_fails_the_check_for_its_fault(strategy, check):
    assert check in failures(strategy)


def test_the_command_checks_a_strategy_in_a_users_own_module(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Lazy:\n    async def search(self, run, start):\n        return start\n"
    )
    done = evo_command("conform", "strategy=mine.Lazy", cwd=tmp_path, env={"PYTHONOPTIMIZE": "1"})
    assert (done.returncode, "FAILED  gains with an able model" in done.stdout) == (1, True)
    assert failures(Greedy) == {}


@pytest.mark.parametrize("strategy", ["ensemble", "council", "team"])
def test_a_strategy_that_talks_says_so_offline(strategy):
    with pytest.raises(InputError, match=f"strategy={strategy} needs a language model"):
        evo.run(strategy=strategy)


class Forgetful:
    async def search(self, run, start):
        pass


class Blocking:
    def search(self, run, start):
        return start


@pytest.mark.parametrize("strategy", [Forgetful, Blocking])
def test_a_strategy_of_the_wrong_shape_is_told_the_right_one(strategy):
    message = f"{strategy.__name__}.search must be an `async def` that returns a candidate"
    assert message in failures(strategy)["gains with an able model"]
