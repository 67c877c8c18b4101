from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo.core.evaluation import Evaluation
from evo.core.report import COMMAND, Failure, Report
from evo.evaluation import Criteria
from evo.evaluation.bench import Timeouts
from evo.evaluation.criteria import MAX_FAILURES, selects


def criteria(**groups):
    return Criteria(Timeouts(1, 1), **{name: frozenset(tests) for name, tests in groups.items()})


def judge(against, passed=(), failed=(), unbuilt=None, **more):
    errors = {at: tuple(Failure(f"error {n}") for n in range(count)) for at, count in (unbuilt or {}).items()}
    report = Report(frozenset(passed), dict.fromkeys(failed, Failure("wrong")), unbuilt=errors, **more)
    return against.judge(report, Evaluation())


def assert_climbs(*steps):
    assert all(a.fitness < b.fitness for a, b in pairwise(steps)), [step.fitness for step in steps]
    assert [step.passed for step in steps] == [False] * (len(steps) - 1) + [True]


@pytest.mark.parametrize("pattern", ["t", "./t/", "t/a.py", "t/*.py*", "t/a.py::C", "t/a.py::C::x"])
def test_a_pattern_names_a_test_by_any_of_its_parts(pattern):
    assert selects([pattern], "t/a.py::C::x[1]")
    assert not selects([pattern], "tt/a.py::C::x[1]")


def test_fitness_climbs_from_compile_errors_to_passing_tests():
    rust = criteria(awaited=[""])
    assert_climbs(
        judge(rust, unbuilt={"": 3}),
        judge(rust, unbuilt={"": 1}),
        judge(rust, failed=["a::x", "a::y"]),
        judge(rust, ["a::x"], ["a::y"]),
        judge(rust, ["a::x", "a::y"]),
    )


def test_mending_an_import_is_progress_whatever_it_brings_to_light():
    one = criteria(kept=["a.py::x"], awaited=["b.py"])
    many = [f"b.py::{n}" for n in range(50)]
    assert_climbs(
        judge(one, ["a.py::x"], unbuilt={"b.py": 1}),
        judge(one, ["a.py::x"], many),
        judge(one, ["a.py::x", *many]),
    )
    conftest = criteria(awaited=[""])
    assert_climbs(
        judge(conftest, unbuilt={"": 1}),
        judge(conftest, unbuilt={"a.py": 1, "b.py": 1}),
        judge(conftest, ["a.py::x"], unbuilt={"b.py": 1}),
        judge(conftest, ["a.py::x", "b.py::x"]),
    )


def test_getting_to_the_second_half_of_a_command_is_progress():
    both = criteria(kept=["a::x", "a::y"], targets=["a::z"])
    first = ["a::x", "a::y", "a::z"]
    assert_climbs(
        judge(both, first[:2], ["a::z"]),
        judge(both, first, [f"b::{n}" for n in range(9)]),
        judge(both, first, [COMMAND]),
        judge(both, first),
    )


def test_a_command_that_failed_as_a_whole_may_later_report_single_tests():
    command = criteria(awaited=[""])
    assert judge(command, [COMMAND]).passed
    assert_climbs(
        judge(command, failed=[COMMAND]),
        judge(command, ["a::x"], ["a::y"]),
        judge(command, ["a::x", "a::y"], [COMMAND]),
        judge(command, ["a::x", "a::y"]),
    )


@pytest.mark.parametrize("group", ["targets", "kept", "awaited"])
def test_what_is_skipped_or_silent_has_not_passed(group):
    wanted = criteria(**{group: ["b.py::x"]})
    for skipped in ([], ["b.py::x"]):
        assert judge(wanted, ["a.py::x"], skipped=frozenset(skipped)).failing == {"b.py::x"}


def test_a_case_that_is_gone_needs_a_new_one_in_its_place():
    cases = criteria(kept=["a::x[1]"], targets=["a::x[2]", "a::x[3]"])
    assert judge(cases, ["a::x[1]", "a::x[4]", "a::x[5]"]).passed
    assert not judge(cases, ["a::x[1]", "a::x[4]", "a::y[5]"]).passed
    assert not judge(cases, ["a::x[1]", "a::x[2]", "a::x[4]"], ["a::x[3]"]).passed


def test_a_run_that_timed_out_cannot_win():
    late = judge(criteria(targets=["a::x"]), ["a::x"], timed_out=True)
    assert not late.passed
    assert late.merit < Evaluation().merit


def test_the_messages_of_many_failures_are_sampled():
    tests = [f"a::{n}" for n in range(1000)]
    verdict = judge(criteria(targets=tests), failed=tests)
    assert len(verdict.failing) == 1000
    assert MAX_FAILURES // 2 < len(verdict.failures) <= MAX_FAILURES


TESTS = st.sampled_from([f"{file}::{name}" for file in "abc" for name in "xyz"])


@given(st.sets(TESTS, min_size=1), st.sets(st.sampled_from(["", "c"])), st.dictionaries(TESTS, st.booleans()))
def test_fitness_is_full_exactly_for_a_pass_and_rises_with_each_mended_test(targets, awaited, outcomes):
    def verdict(passed):
        return judge(criteria(targets=targets, awaited=awaited), passed, outcomes.keys() - passed)

    passed = {test for test in outcomes if outcomes[test]}
    now = verdict(passed)
    assert 0 <= now.fitness <= 1
    assert (now.fitness == 1) == now.passed
    assert all(verdict({*passed, test}).fitness >= now.fitness for test in outcomes)
