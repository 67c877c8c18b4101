import pytest
from matplotlib.figure import Figure

import evo
from evo.core.errors import InputError
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, SHOP, endpoint, write


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """A priced run that solves the task in two steps, and one that never does."""
    root = tmp_path_factory.mktemp("study")
    keys = {"task": write(root / "shop", SHOP), "window": 1, "budget": {"candidates": 3}}
    replies = iter(["No edit.", FIX_CART, FIX_TAX, *["No edit."] * 3])
    with StandIn(lambda _: next(replies)) as server:
        greedy = [*endpoint(server), "strategy.greed=1", "strategy.operators=[edit]"]
        return [evo.run(*greedy, f"strategy.islands={n}", **keys, out=root / f"runs/{n}") for n in (1, 2)]


def test_frames_hold_each_run_generation_and_proposal(results):
    study = evo.load(results[0].folder.parent)
    assert study.runs["solved"].tolist() == [True, False]
    assert study.runs["strategy.islands"].tolist() == [1, 2]
    generations = study.generations[study.generations["run"] == str(results[0].folder)]
    assert generations["tests_passed"].tolist() == [1, 1, 2, 3]
    assert generations["usd"].iloc[-1] == pytest.approx(results[0].spent.usd)
    assert generations["qd_score"].is_monotonic_increasing
    assert study.candidates["outcome"].tolist()[:3] == ["refused", "judged", "judged"]


def test_curves_show_the_frames_and_name_what_differs(results):
    study = evo.load(results[0].folder.parent)
    ax = Figure().subplots()
    assert evo.plot.fitness(study, x="usd", ax=ax) is ax
    solved, unsolved = ax.get_lines()
    assert (solved.get_ydata()[-1], unsolved.get_ydata()[-1]) == (1, pytest.approx(1 / 3))
    assert solved.get_xdata()[-1] == pytest.approx(results[0].spent.usd)
    assert "islands=1" in solved.get_label()
    assert evo.plot.cost(study, ax=Figure().subplots()).get_ylabel() == "Dollars"


def test_labels_name_only_what_differs(tmp_path):
    keys = {"task": write(tmp_path, SHOP), "tracking": "none", "budget": {"candidates": 0}}
    for setting in (["router=bandit"], ["router=fixed"], ["strategy=rex"]):
        evo.run(*setting, **keys)
    ax = evo.plot.fitness(evo.load("runs"), ax=Figure().subplots())
    labels = {text.get_text().removesuffix(", offline engine (not an LLM)") for text in ax.get_legend().texts}
    assert labels == {"evolve, router=bandit", "evolve, router=fixed", "rex"}


def test_the_map_has_one_square_for_each_filled_cell(results):
    study = evo.load(results[0].folder)
    (mesh,) = evo.plot.archive(study, ax=Figure().subplots()).collections
    assert mesh.get_array().count() == study.generations["cells"].iloc[-1] == 3


def test_the_report_holds_the_verdict_the_patch_and_three_plots(results):
    folder = results[0].folder
    report = (folder / "report.md").read_text()
    assert "Solved: 3 of 3" in report
    assert "+        amount += price" in report
    for name in ("fitness", "cost", "archive"):
        assert f"({name}.png)" in report
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_a_wrong_column_or_folder_is_named(results, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'tokens'"):
        evo.plot.fitness(evo.load(results[0].folder), x="token")
    with pytest.raises(InputError, match="no run in"):
        evo.load(tmp_path)
