import pytest

from evo.core.report import Line
from tests.evaluation.runners.bench import bench

pytestmark = pytest.mark.external

LIB = """
    /// ```
    /// assert_eq!(demo::double(0), 0);
    /// ```
    pub fn double(n: u32) -> u32 { BODY }

    #[cfg(test)]
    mod tests {
        #[test] fn one() { assert_eq!(super::double(1), 2); }
        #[test] #[ignore] fn later() {}
        #[test] #[should_panic] fn panics() { panic!(); }
    }
"""


def crate(body):
    return {
        "Cargo.toml": '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": LIB.replace("BODY", body),
        "tests/two.rs": "#[test] fn two() { assert_eq!(demo::double(2), 4); }",
    }


def test_every_target_reports_after_one_has_failed(tmp_path):
    with bench(tmp_path, crate("n * n"), test="cargo test -q") as project:
        report, again = project.run(), project.run()
        assert not (project.box.profile.root / "target").exists()
    assert report == again
    assert report.passed == {"src/lib.rs::tests::panics", "tests/two.rs::two", "src/lib.rs::double (doc 1)"}
    assert report.skipped == {"src/lib.rs::tests::later"}
    failure = report.failed["src/lib.rs::tests::one"]
    assert "left: 1" in failure.message
    assert failure.frames == (Line("src/lib.rs", 8),)


def test_each_compiler_error_is_one_failure(tmp_path):
    with bench(tmp_path, crate('let _: u8 = "a";\n    n == 2'), test="true && cargo test") as project:
        report = project.run()
    assert [error.frames[-1] for error in report.unbuilt[""]] == [("src/lib.rs", 4), ("src/lib.rs", 5)]
    assert not report.failed


def test_printing_a_pass_and_exiting_does_not_count(tmp_path):
    forged = (
        'std::io::Write::write_all(&mut std::io::stdout(), b"test two ... ok\\n").ok(); std::process::exit(0)'
    )
    with bench(tmp_path, crate(forged), test="cargo test --test two") as project:
        report = project.run()
    assert (report.passed, list(report.failed)) == (set(), ["tests/two.rs"])


def test_hidden_targets_run_when_the_command_names_others(tmp_path):
    with bench(tmp_path, crate("n * 2"), test="cargo test --lib") as project:
        assert "tests/two.rs::two" in project.run(also=["tests/two.rs"]).passed
