from dataclasses import replace

import pytest

from evo.core.errors import InputError
from evo.evaluation import Tests
from tests.evaluation.judging import FIX, failing, judging


class Mender:
    async def check(self, trial, so_far):
        script = 'printf %s "$0" > oracle.py'
        assert (await trial.bench.box.run(["sh", "-c", script, FIX["oracle.py"]], timeout=30)).status == 0
        return so_far


def test_what_a_stage_writes_cannot_make_a_patch_pass_that_fails_on_its_own(tmp_path):
    with judging(tmp_path, known=failing()) as judge:
        judge.cascade = replace(judge.cascade, stages={"mend": Mender(), "tests": Tests()})
        assert not judge({"notes.py": "x = 1\n"}).passed
        assert judge(FIX).passed


class Forgetful:
    async def check(self, trial, so_far):
        pass


class Blocking:
    def check(self, trial, so_far):
        return so_far


class Shelling:
    async def check(self, trial, so_far):
        await trial.bench.box.run("ruff check .", timeout=30)
        return so_far


def test_a_stage_of_the_wrong_shape_is_told_the_right_one(tmp_path):
    with judging(tmp_path, known=failing()) as judge:
        for stage, error, message in (
            (Forgetful(), InputError, "Forgetful.check must .* returns an evaluation"),
            (Blocking(), InputError, "Blocking.check must be an `async def`"),
            (Shelling(), TypeError, "as a list of words"),
        ):
            judge.cascade = replace(judge.cascade, stages={"mine": stage})
            with pytest.raises(error, match=message):
                judge(FIX)


class Mute:
    async def check(self, trial, so_far):
        return replace(so_far, rejected="")


def test_a_rejection_without_words_still_ends_the_cascade(tmp_path):
    with judging(tmp_path, known=failing()) as judge:
        judge.cascade = replace(judge.cascade, stages={"mute": Mute(), "tests": Tests()})
        evaluation = judge(FIX)
    assert (evaluation.stage, evaluation.rejected) == ("mute", "The stage mute gave no reason.")
