import io
import itertools
import warnings
from contextlib import closing
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import evo
from evo.analysis import plots
from evo.analysis.statistics import groups
from evo.archive import Placement
from evo.core.errors import InputError
from evo.core.model import Reply, Request, Usage
from evo.journal import Journal
from evo.journal.records import Best, Call, Ending, Generation, Header, Proposed
from tests.analysis.real import run_without_plots
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, SHOP, block, endpoint, write

NAMES = ("fitness", "cost", "solve_rate", "frontier", "archive", "lineage", "funnel", "shares")
OFFLINE = "offline engine (not an LLM)"


@pytest.fixture
def record(tmp_path):
    """Writes a run whose best is `path[n]` after n proposals. `record.study()` loads them all."""
    seeds = itertools.count()

    def record(path, task="a", strategy="s", models="m", usd=1.0, tier="fast", **options):
        seed, scored = next(seeds), options.get("scored")
        (folder := tmp_path / str(seed)).mkdir()
        facts = [("run", Header(1, "id", task, strategy, models, seed, {}, {}))]
        for n, value in enumerate(path):
            fitness, score = (0.5 if value is None else 1, value) if scored else (value, None)
            if n:
                names = (f"c{n - 1}",), tier, models, "judged", None, f"c{n}", ""
                facts += [
                    (f"propose/{n - 1}", Call(models, Request((), 0), Reply("", Usage(5, 5, usd)))),
                    (f"propose/{n - 1}", Proposed(n - 1, n, "edit", *names, fitness, score, True, 10, usd)),
                ]
            cell = {options.get("measure", "size"): (n, f"bin {n}")}
            facts += [
                (f"generation/{n}", Generation(n, n, 10 * n, usd and usd * n, fitness, 0, 0, score, {})),
                ("archive", Placement(f"c{n}", 0, cell, fitness, score)),
            ]
        best = (
            Best(options.get("winner", f"c{n}"), fitness, 0, 0, score, ())
            if path
            else Best("c0", 0, 0, 0, None, ())
        )
        reason, error = ("candidates", None) if path else ("error", "The key was refused.")
        facts.append(("end", Ending(reason, best.fitness == 1, None, best, "none", (), (), error, {})))
        with closing(Journal(folder)) as journal:
            for key, (place, fact) in enumerate(facts):
                journal.append(place, str(key), fact)

    record.study = lambda: evo.load(tmp_path)
    return record


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    """A real run: two fixes are merged, and a needless hunk that came with one is dropped at the end."""
    root = tmp_path_factory.mktemp("merged")
    needless = block("shop/cart.py", "def total(prices):", "UNUSED = 1\n\n\ndef total(prices):")
    broken = block("shop/tax.py", "def with_tax(amount, rate):", "def with_tax(amount, rate:")
    replies = ["No edit.", broken, FIX_CART + needless, FIX_TAX]
    with StandIn(lambda _: replies.pop(0) if replies else "No edit.") as server:
        keys = [*endpoint(server), "router=fixed", "router.strong_share=0.5", "strategy.islands=1"]
        result = run_without_plots(
            *keys, task=write(root / "shop", SHOP), window=4, workers=1, out=root / "run"
        )
    return evo.load(result.folder)


def draw(name, study, *arguments, **options):
    return getattr(evo.plot, name)(study, *arguments, ax=plots.blank(), **options)


def lines(ax):
    return {line.get_label(): line for line in ax.lines if not line.get_label().startswith("_")}


def legend(ax):
    return [text.get_text().replace("\n", " ") for text in ax.get_legend().texts]


def saved(ax, kind):
    evo.plot.save(ax, file := io.BytesIO(), kind)
    return file.getvalue()


def test_a_single_run_is_a_plain_line(record):
    record([0.25, 0.5, 1], usd=2)
    ax = draw("fitness", record.study(), x="usd")
    assert ax.lines[0].get_xydata().tolist() == [[0, 0.25], [2, 0.5], [4, 1]]
    assert not ax.collections


def test_each_task_weighs_the_same_and_a_run_that_ended_keeps_its_last_value(record):
    for _ in range(3):
        record([0, 1], task="easy")
    record([0, 0, 0, 0.5], task="hard")
    ax = draw("fitness", record.study())
    assert list(lines(ax)["s"].get_ydata()) == [0, 0.5, 0.5, 0.75]
    assert list(lines(draw("cost", record.study()))["s"].get_ydata()) == [0, 1, 1.5, 2]


def test_a_band_shows_how_seeds_differ_and_not_how_tasks_do(record):
    record([0.9, 1], task="near")
    record([0, 0.2], task="far")
    assert "error" not in draw("fitness", record.study()).get_title()
    record([0.9, 1], task="near")
    record([0, 0.6], task="far")
    ax = draw("fitness", record.study())
    corners = np.unique(ax.collections[0].get_paths()[0].vertices.round(9), axis=0)
    assert corners.tolist() == [[0, 0.45], [1, 0.45], [1, 0.6], [1, 0.8]]
    assert "standard error over seeds" in ax.get_title().replace("\n", " ")


def test_the_share_mended_puts_tasks_on_one_scale(record):
    record([0.99, 0.99], task="many tests")
    record([0.5, 1], task="few tests")
    record([1, 2], task="nothing to mend", scored=True)
    ax = draw("fitness", record.study(), y="mended")
    assert list(lines(ax)["s"].get_ydata()) == [0, 0.5]
    assert "2 of 3 runs" in ax.get_title()


def test_a_curve_has_few_points_and_claims_no_gain_before_it_was_paid_for(record):
    record([0] * 150 + [1], usd=1)
    record([0] * 150 + [1], usd=1.001)
    x, y = lines(draw("fitness", record.study(), x="usd"))["s"].get_data()
    assert len(x) <= 200
    assert (y[x < 150].max(), y[-1]) == (0, 1)


def test_each_run_can_be_drawn(record):
    record([0, 1])
    record([0, 0.5, 0.75])
    ax = draw("fitness", record.study(), runs=True, bands=False)
    np.testing.assert_equal(ax.lines[0].get_ydata(), [0, 1, np.nan, 0, 0.5, 0.75])
    assert not ax.collections


def test_scores_are_mixed_neither_across_tasks_nor_with_fitness(record):
    record([10, 30], task="a", scored=True)
    record([1000, 2000], task="b", scored=True)
    with pytest.raises(InputError, match=r"study\.only\(task='a'\)"):
        draw("fitness", record.study())
    record([0, 1], task="c")
    assert list(lines(draw("fitness", record.study()))["s"].get_ydata()) == [pytest.approx(2 / 3), 1]
    assert list(lines(draw("fitness", record.study().only(task="a")))["s"].get_ydata()) == [10, 30]


def test_a_run_that_never_scores_hides_no_other(record):
    record([None, 7], scored=True)
    record([None, None], scored=True)
    assert np.nanmax(draw("fitness", record.study()).lines[0].get_ydata()) == 7
    assert legend(draw("archive", record.study())) == ["fails a test"]


@pytest.mark.parametrize("name", ["fitness", "solve_rate", "frontier"])
def test_an_unknown_cost_is_never_drawn_as_nothing(record, name):
    record([0, 1], strategy="priced")
    record([0, 1], strategy="unpriced", usd=None)
    ax = draw(name, record.study(), "usd")
    assert (list(lines(ax)), legend(ax)) == (["priced"], ["priced", "unpriced (cost unknown)"])


def test_free_models_are_measured_in_tokens(record):
    record([0, 0, 1], usd=0.0)
    ax = draw("solve_rate", record.study())
    assert ax.get_xlabel() == "Tokens per run"
    assert lines(ax)["s"].get_xydata().tolist() == [[0, 0], [20, 1]]


def test_the_frontier_joins_the_settings_that_nothing_beats(record):
    for strategy, usd, ends in (("cheap", 1, (1, 0)), ("good", 100, (1, 1)), ("wasteful", 50, (1, 0))):
        for end in ends:
            record([0, end], strategy=strategy, usd=usd)
    ax = draw("frontier", study := record.study())
    assert ax.lines[0].get_xydata().tolist() == [[1, 0.5], [100, 1]]
    assert list(ax.lines[1].get_ydata()[-2:]) == groups(study).loc[0, ["low", "high"]].tolist()
    assert [name for name, dot in lines(ax).items() if dot.get_markerfacecolor() == "white"] == ["wasteful"]
    assert ax.get_xscale() == "log"


def test_the_map_has_the_best_of_each_cell_of_one_task_and_one_grid(record):
    record([0.1, 0.5])
    record([0.2, 0.3, 0.4])
    assert draw("archive", record.study()).collections[0].get_array().ravel().tolist() == [0.2, 0.5, 0.4]
    record([0.9], measure="files")
    with pytest.raises(InputError, match="different measures"):
        draw("archive", record.study())
    record([0.9], task="b")
    with pytest.raises(InputError, match="archives of 2 tasks"):
        draw("archive", record.study())


def test_the_map_of_a_real_run_has_a_square_for_each_filled_cell(merged):
    assert draw("archive", merged).collections[0].get_array().count() == merged.generations["cells"].iloc[-1]


def test_the_lineage_leads_through_the_merge_to_the_minimised_winner(merged):
    ax = draw("lineage", merged)
    dots = {name: line.get_xydata().tolist() for name, line in lines(ax).items()}
    assert [fitness for _, fitness in dots["start"] + dots["edit"]] == pytest.approx([1 / 3, 2 / 3, 2 / 3])
    assert dots["winner"] == dots["minimise"]
    descents, merges = ([edge.tolist() for edge in each.get_segments()] for each in ax.collections)
    assert dots["crossover"] + dots["minimise"] in descents
    assert [child for _, child in merges] == dots["crossover"]


def test_the_lineage_is_that_of_the_best_run_and_may_be_only_the_start(record):
    record([0.5, 0.25], winner="c0")
    assert lines(draw("lineage", record.study()))["winner"].get_xydata().tolist() == [[0, 0.5]]
    record([0.5, 0.75])
    assert "seed 1" in draw("lineage", record.study()).get_title()


def test_the_funnel_counts_what_each_step_leaves(merged):
    ax = draw("funnel", merged)
    left = {
        tick.get_text(): int(n.get_text()) for tick, n in zip(ax.get_yticklabels(), ax.texts, strict=True)
    }
    assert left == {
        "proposed": len(merged.candidates),
        "applied": 4,
        "new": 4,
        "past syntax": 3,
        "past lint": 3,
        "tested": 3,
        "gained": 3,
        "pass all tests": 1,
    }


def test_shares_stack_one_settings_models_and_compare_several_settings(merged, record):
    assert legend(draw("shares", merged)) == ["fast: small", "strong: large"]
    for strategy, tier in (("mixed", "fast"), ("mixed", "fast"), ("mixed", "strong"), ("plain", "fast")):
        record([0, 1], strategy=strategy, tier=tier)
    drawn = lines(draw("shares", record.study()))
    assert {name: set(line.get_ydata()) for name, line in drawn.items()} == {"mixed": {1 / 3}, "plain": {0}}


def test_a_setting_keeps_its_look_and_no_two_share_one_even_in_grey(record):
    for number in range(12):
        record([0, 1], strategy=f"s{number}")
    drawn = lines(draw("fitness", study := record.study()))
    assert len({line.get_marker() for line in drawn.values()}) == 12
    alone = lines(draw("solve_rate", study.only(strategy="s9")))["s9"]
    assert (alone.get_color(), alone.get_marker()) == (drawn["s9"].get_color(), drawn["s9"].get_marker())


@pytest.mark.parametrize("name", NAMES)
def test_odd_and_long_labels_stay_text_and_fit_and_name_the_offline_engine(record, name):
    record([0, 1], task=r"$\bad$", strategy="_$x_$ " + "long " * 80, models=OFFLINE, measure="$a_$")
    record([0, 0.5], task=r"$\bad$", strategy="other", models="$m_$" * 9, measure="$a_$")
    before = dict(matplotlib.rcParams)
    ax = draw(name, record.study())
    with warnings.catch_warnings(action="error"):
        texts = ElementTree.fromstring(saved(ax, "svg")).itertext()
    text = " ".join(" ".join(texts).split())
    assert r"$\bad$" in text
    assert OFFLINE in text
    box, (width, height) = ax.figure.get_tightbbox(), ax.figure.get_size_inches()
    assert min(box.x0, box.y0, width - box.x1, height - box.y1) > -0.02
    assert ax.bbox.height / ax.figure.dpi > 1.3
    assert dict(matplotlib.rcParams) == before


@pytest.mark.parametrize("name", NAMES)
def test_a_study_of_failures_gives_their_cause(record, name):
    record([])
    with pytest.raises(InputError, match=r"nothing to plot.*The key was refused"):
        draw(name, record.study())


@pytest.mark.parametrize(
    ("name", "word", "meant"),
    [("fitness", "token", "tokens"), ("solve_rate", "USD", "usd"), ("shares", "larg", "large")],
)
def test_a_wrong_name_gets_a_suggestion(merged, name, word, meant):
    with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
        draw(name, merged, word)


def test_a_figure_of_the_users_keeps_its_size_and_one_of_ours_is_a_column_wide(merged):
    figure, ax = pyplot.subplots(figsize=(6, 4))
    assert evo.plot.lineage(merged, ax=ax) is ax
    ours = evo.plot.lineage(merged).figure
    assert (figure.get_size_inches().tolist(), ours.get_figwidth()) == ([6, 4], 3.4)
    assert figure.bbox.contains(*ax.get_legend().get_window_extent().min)
    pyplot.close("all")


def test_saved_files_are_undated_and_the_same_each_time_and_hold_real_fonts(merged, tmp_path):
    ax = draw("shares", merged)
    evo.plot.save(ax, file := tmp_path / "figures/shares.PDF")
    pdf, svg = file.read_bytes(), saved(draw("shares", merged), "svg")
    assert (pdf, svg) == tuple(saved(draw("shares", merged), kind) for kind in ("pdf", "svg"))
    assert b"/FontFile2" in pdf
    assert not any(word in pdf + svg for word in (b"/Type3", b"CreationDate", b"dc:date"))
    with pytest.raises(InputError, match="cannot be saved as 'docx'"):
        evo.plot.save(ax, tmp_path / "shares.docx")
