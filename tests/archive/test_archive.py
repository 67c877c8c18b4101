from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo.archive import Archive, Islands, Range, measures_for
from evo.archive.archive import PATIENCE
from evo.core.candidate import Candidate
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation, Scored
from evo.core.report import Failure

TESTS = frozenset(f"t{i:02}" for i in range(12))


def scored(failing, size=1, files=1, rejected=None, **found):
    evaluation = Evaluation(
        rejected=rejected, fitness=1 - len(failing) / 12, tests_total=12, failing=frozenset(failing), **found
    )
    changes = {f"{i}.py": repr((sorted(failing), size, rejected, found)) for i in range(files)}
    return Scored(Candidate({}, changes), evaluation, size)


START = scored(sorted(TESTS)[:10], size=0, files=0)
MEASURES = measures_for(["tests", "size", "files"], START)
candidates = st.builds(
    scored,
    st.frozensets(st.sampled_from(sorted(TESTS))),
    st.integers(1, 100),
    st.integers(1, 6),
    st.sampled_from([None, None, "It hung."]),
)


def archive_of(offers):
    archive = Archive(MEASURES, START)
    for each in offers:
        archive.add(each)
    return archive


@given(st.lists(candidates))
def test_each_cell_holds_the_best_that_was_offered_to_it(offers):
    archive = archive_of(offers)
    accepted = [START, *(each for each in offers if not each.evaluation.rejected)]
    assert archive.cells.keys() == set(map(archive.cell, accepted))
    for cell, elite in archive.cells.items():
        assert elite is max((each for each in accepted if archive.cell(each) == cell), key=lambda e: e.rank)
    assert archive.elites[0].rank == max(each.rank for each in accepted)


@given(st.lists(candidates), candidates)
def test_coverage_and_qd_score_never_fall(offers, one_more):
    before, after = archive_of(offers), archive_of([*offers, one_more])
    assert 0 < before.coverage <= after.coverage <= 1
    assert before.qd_score <= after.qd_score + 1e-9


@given(st.lists(candidates), st.integers(0, 4), st.randoms())
def test_inspirations_mend_something_that_the_parent_does_not(offers, count, rng):
    archive = archive_of(offers)
    parent = archive.sample(rng, greed=0.5)
    shown = archive.inspirations(parent, rng, count)
    assert len({each.id for each in shown}) == len(shown) <= count
    if parent.evaluation.failing:
        assert all(parent.evaluation.failing - each.evaluation.failing for each in shown)


def test_greed_picks_the_best_and_without_it_every_elite_is_drawn():
    archive, rng = archive_of([scored(["t00"]), scored(["t00", "t01"], size=9)]), Random(0)
    assert {archive.sample(rng, 1).id for _ in range(50)} == {scored(["t00"]).id}
    assert {archive.sample(rng, 0).id for _ in range(50)} == {each.id for each in archive.elites}


def test_an_elite_that_the_best_has_outdone_is_passed_over_until_the_search_stalls():
    archive, rng = archive_of([better := scored(["t00"])]), Random(0)
    drawn = [archive.sample(rng, 0).id for _ in range(PATIENCE + 30)]
    assert set(drawn[:PATIENCE]) == {better.id}
    assert START.id in drawn


def test_symptoms_are_the_same_when_only_line_numbers_move():
    start, moved, changed = (
        scored(["t00"], failures={"t00": Failure(text)}) for text in ("a.py:3: 1", "a.py:4: 1", "a.py:3: 2")
    )
    (measure,) = measures_for(["symptoms"], start)
    assert measure.labels[measure.bin(moved)] == "same"
    assert measure.bin(changed)
    assert measure.bin(scored(["t00", "t01"]))


def test_a_patch_that_mends_one_test_and_breaks_two_is_kept():
    assert archive_of([]).add(scored(START.evaluation.failing - {"t00"} | {"t10", "t11"}))


@given(st.lists(st.tuples(st.integers(0, 2), candidates)))
def test_islands_do_not_mix_without_migration(offers):
    islands = Islands(3, MEASURES, START, lambda _: None)
    for island, each in offers:
        islands.add(island, each)
    for island, archive in enumerate(islands.archives):
        assert archive.cells == archive_of(each for to, each in offers if to == island).cells
    together = archive_of(each for _, each in offers)
    assert islands.metrics()["cells"] == len(together.cells)
    assert islands.metrics()["qd_score"] == pytest.approx(together.qd_score)


def test_a_migrant_moves_one_island_at_a_time():
    placed, best = [], scored([])
    islands = Islands(3, MEASURES, START, placed.append)
    islands.add(0, best)
    for reached in ([0, 1], [0, 1, 2], [0, 1, 2]):
        islands.migrate(1)
        assert [each.island for each in placed if each.candidate == best.id] == reached


@given(st.floats(allow_nan=False))
def test_any_value_of_a_users_measure_has_a_bin(value):
    (measure,) = measures_for([Range("speed", 1000, 1002, bins=4)], START)
    assert measure.labels == ("1000", "1000.5", "1001", "1001.5")
    assert measure.bin(scored([], measures={"speed": value})) == sum(
        value >= x for x in (1000.5, 1001, 1001.5)
    )


@pytest.mark.parametrize(
    ("wanted", "message"),
    [(["size", "size"], "twice"), ([Range("a", 1, 1)], "above"), ([Range("b", 0, 1)], "no number 'b'")],
)
def test_measures_that_could_have_no_effect_are_refused(wanted, message):
    with pytest.raises(InputError, match=message):
        measures_for(wanted, scored([], measures={"a": 1}))
