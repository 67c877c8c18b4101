import pytest

from evo.core.errors import MachineryError
from evo.sandbox import discard
from tests.evaluation.judging import FIX, ORACLE, RIGHT, WRONG, failing, judging
from tests.tasks import write

UNTIDY = "def tidy():\n    unused = 1\n"


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    repo = ORACLE | {"old.py": UNTIDY, "legacy.py": "print 'hello'\n"}
    with judging(tmp_path_factory.mktemp("task"), repo) as opened:
        yield opened


@pytest.mark.parametrize(
    ("changes", "stage"),
    [({"oracle.py": "def answer(:"}, "syntax"), ({"new.py": "print(undefined)"}, "lint")],
)
def test_what_cannot_be_right_is_not_tested(judge, changes, stage):
    evaluation = judge(FIX | changes)
    assert (evaluation.stage, evaluation.tests_total) == (stage, 0)
    assert evaluation.rejected.startswith(f"{next(iter(changes))}:1:")


@pytest.mark.parametrize(
    ("changes", "added"),
    [
        ({"old.py": f"x = 1\n{UNTIDY}"}, 0),
        ({"old.py": UNTIDY.replace("unused", "spare")}, 0),
        ({"old.py": None, "new.py": UNTIDY}, 0),
        ({"legacy.py": "x = 1\nprint 'hello'\n"}, 0),
        ({"new.py": UNTIDY}, 1),
        ({"old.py": f"{UNTIDY}    other = 2\n"}, 1),
    ],
)
def test_only_findings_that_the_patch_adds_count(judge, changes, added):
    evaluation = judge(FIX | changes)
    assert evaluation.passed
    assert len(evaluation.findings) == added


def test_the_tasks_linter_can_neither_mend_the_code_nor_end_the_run(tmp_path):
    script = f"test ! -e spanner || exit 127; printf '{RIGHT}' > oracle.py"
    write(tmp_path / "repo", {"lint.sh": script}).joinpath("lint.sh").chmod(0o755)
    with judging(tmp_path, lint="./lint.sh") as judge:
        assert not judge({"oracle.py": WRONG * 2}).passed
        assert "linter cannot run" in judge({"spanner": "x"}).rejected


@pytest.mark.parametrize("where", [".", "../scratch", "../scratch/channel-*"])
def test_what_a_candidate_leaves_behind_does_not_harm_the_next(judge, where):
    litter = f"""
        import glob, os
        os.chdir(glob.glob({where!r})[0])
        for _ in range(1100):
            os.mkdir("deep")
            os.chdir("deep")
    """
    judge({"oracle.py": litter})
    assert judge(FIX).passed


def test_a_patch_that_cannot_be_laid_out_is_rejected(judge):
    assert "breaks its sandbox or its workspace" in judge({"n" * 300: "\n"}).rejected


def test_a_candidate_that_ends_its_sandbox_is_rejected(tmp_path):
    with judging(tmp_path, confined=False, known=failing()) as judge:
        assert "breaks its sandbox" in judge({"oracle.py": "import os\nos.kill(os.getppid(), 9)"}).rejected
        assert judge(FIX).passed


def test_a_failure_that_is_not_the_patchs_is_not_scored(tmp_path):
    with judging(tmp_path, {"code": ""}, test="test -s code") as judge:
        scratch = judge.start.base.root.parent
        for bench in scratch.glob("bench-*"):
            discard(bench)
        assert judge({"code": "x"}).passed
        scratch.rename(tmp_path / "away")
        with pytest.raises(MachineryError):
            judge({"code": "x"})
        (tmp_path / "away").rename(scratch)


def test_a_forged_report_that_cannot_be_read_is_a_failure(tmp_path):
    forger = """
        import glob, hmac, json
        for order in glob.glob("../scratch/*/order.json"):
            signature = hmac.digest(json.load(open(order))["key"].encode(), b"[]", "sha256").hex()
            print(signature, "[]", file=open(order.replace("order.json", "records"), "a"), flush=True)
        def answer(): return 42
    """
    with judging(tmp_path, test="true && pytest", known=failing()) as judge:
        (failure,) = judge({"oracle.py": forger}).failures.values()
        assert "cannot be read" in failure.message


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    repo = {"scorer.sh": "cat printed", "printed": '{"score": 1}', "code.sh": "true"}
    with judging(tmp_path_factory.mktemp("task"), repo, test="sh code.sh", score="sh scorer.sh") as opened:
        yield opened


@pytest.mark.parametrize(
    "printed",
    [
        '{"score": 2, "size": 3, "name": "x", "ok": true, "ratio": NaN}',
        'warming up\n{"step": 1}\n{\n  "size": 3,\n  "score": 2.0,\n  "parts": {"score": 9}\n}\ndone {\n',
    ],
)
def test_the_score_and_its_measures_are_read_amid_other_output(scored, printed):
    evaluation = scored({"printed": printed})
    assert (evaluation.score, evaluation.measures) == (2, {"size": 3})


@pytest.mark.parametrize(
    "printed",
    [
        *(
            f'{{"score": {value}}}'
            for value in ("NaN", "Infinity", "1e999", "9" * 400, "true", '"3"', "null")
        ),
        '{"score": 1}\n{"score": 99}',
        'x{"score": 1}\n{"score": 99}',
        '{"\\u0073core": 99}\nx{"score": 1}',
        "3",
        None,
    ],
    ids=lambda printed: str(printed)[:30],
)
def test_anything_but_one_finite_score_is_rejected(scored, printed):
    evaluation = scored({"printed": printed})
    assert (evaluation.stage, evaluation.score, evaluation.passed) == ("score", None, False)


def test_the_score_waits_for_the_tests_which_cannot_rewrite_the_scorer(scored):
    assert scored({"code.sh": "false"}).score is None
    assert scored({"code.sh": """echo 'echo {\\"score\\": 99}' > scorer.sh"""}).score == 1
