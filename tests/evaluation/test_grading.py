import pytest

from tests.evaluation.judging import FIX, ORACLE, RIGHT, failing, judging

SECRET = "import pytest, oracle\ndef test_secret(): assert oracle.other == 1\n"
FULL = {"oracle.py": f"{RIGHT}other = 1\n"}


def test_hidden_files_run_although_the_command_names_others(tmp_path):
    command = "true && pytest tests/test_answer.py"
    with judging(tmp_path, hidden={"extra/test_secret.py": SECRET}, test=command, known=failing()) as judge:
        assert judge.grade(FIX).failing == ("extra/test_secret.py::test_secret",)
        assert judge.grade(FULL).passed


def test_hidden_files_may_replace_visible_ones_and_bring_their_own_fixtures(tmp_path):
    hidden = {
        "tests/test_answer.py": "from test_parts import ONE\ndef test_new(other): assert other == ONE",
        "tests/test_parts.py": "ONE = 1",
        "tests/conftest.py": "import pytest, oracle\n@pytest.fixture\ndef other(): return oracle.other",
    }
    with judging(tmp_path, hidden=hidden, known=failing()) as judge:
        assert not judge.grade(FIX).passed
        assert judge.grade(FULL).passed


def test_what_is_excused_or_skipped_at_the_start_stays_so_and_all_new_tests_count(tmp_path):
    old = "import pytest\ndef test_hopeless(): assert 0\n@pytest.mark.skip\ndef test_never(): pass\n"
    repo, hidden = ORACLE | {"tests/test_old.py": old}, {"tests/test_old.py": old + SECRET}
    with judging(tmp_path, repo, hidden=hidden, must_pass=["tests/test_answer.py"]) as judge:
        assert judge.grade(FIX).failing == ("tests/test_old.py::test_secret",)
        assert judge.grade(FULL).passed


@pytest.mark.parametrize(
    ("test", "command"),
    [
        (f"{SECRET}@pytest.mark.skip\ndef test_more(): pass", "pytest"),
        (f"{SECRET}pytest.importorskip('absent')", "pytest"),
        (SECRET, "pytest -k answer"),
    ],
    ids=["skipped", "file skipped", "deselected"],
)
def test_a_hidden_test_that_did_not_run_has_not_passed(tmp_path, test, command):
    with judging(tmp_path, hidden={"tests/test_secret.py": test}, test=command, known=failing()) as judge:
        (unmet,) = judge.grade(FULL).failing
        assert unmet.startswith("tests/test_secret.py")


@pytest.mark.parametrize(("files", "passed"), [("test_a.sh", False), ("test_*.sh", True)])
def test_a_command_with_only_an_exit_status_must_read_the_hidden_files(tmp_path, files, passed):
    repo, hidden = {"test_a.sh": "test -s code", "code": ""}, {"test_b.sh": "grep right code"}
    with judging(tmp_path, repo, hidden=hidden, test=f"set -e; for f in {files}; do sh $f; done") as judge:
        assert judge.grade({"code": "right"}).passed == passed


@pytest.mark.external
def test_a_rust_test_program_that_crashes_at_the_start_can_be_mended(tmp_path):
    repo = {
        "Cargo.toml": '[package]\nname = "oracle"\nversion = "0.1.0"\nedition = "2021"',
        "src/lib.rs": "pub fn answer() -> i32 { std::process::abort() }",
        "tests/seen.rs": "#[test] fn seen() { assert!(oracle::answer() > 0); }",
    }
    hidden = {"tests/secret.rs": "#[test] fn secret() { assert_eq!(oracle::answer(), 42); }"}
    with judging(tmp_path, repo, hidden=hidden) as judge:
        fits, right = ({"src/lib.rs": f"pub fn answer() -> i32 {{ {n} }}"} for n in (1, 42))
        assert judge(fits).passed
        assert judge.grade(fits).failing == ("tests/secret.rs::secret",)
        assert judge.grade(right).passed
