from dataclasses import replace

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
