import csv
import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import evo
from evo.analysis.document import Table, to_csv, to_latex, to_markdown
from evo.analysis.document.columns import amount, estimate, number, words
from evo.analysis.reporting.predictions import predictions
from evo.cli.arguments import make_parser
from evo.cli.reports import compare, show
from evo.core.errors import EvoError, InputError
from tests.analysis.made_up import make_run, make_study

ODD = "=A1|<script>x</script> *b* _c_ [d](e) $f$ ~g~ 100% \\input{h} &amp; #1 é\x1b[2J"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    root = tmp_path_factory.mktemp("sweep")
    make_study(root, {"a": "11", ODD: "10"}, hidden=True)
    make_study(root, {"a": "0", ODD: "00"}, "rex")
    make_run(root / "outage", "a", "rex", 1, steps="f", stop="error")
    return evo.report(root, figures=["pdf"], predictions=True)


def test_the_json_has_the_fixed_shape_and_only_finite_numbers(written):
    printed = json.loads(written.to_json(), parse_constant=pytest.fail)
    evolve, rex = printed["groups"]
    assert (printed["runs"], evolve["label"], evolve["runs"]) == (8, "evolve, small", 4)
    assert evolve["solve_rate_ci"][0] < evolve["solve_rate"] == 0.75 < evolve["solve_rate_ci"][1]
    assert evolve["pass_at_k"] == {"1": 0.75, "2": 1}
    assert (rex["failed"], rex["usd_per_solve"]) == (1, None)
    (pair,) = printed["comparisons"]
    assert pair["difference_ci"][0] < pair["difference"] == 0.75


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_a_page_shows_text_as_text_and_failures_with_their_cause(written, name):
    text = (written.folder / name).read_text()
    page = Page(MarkdownIt().enable(["table", "strikethrough"]).render(text) if ".md" in name else text)
    assert {ODD, "The provider is down.", "3/4"} <= set(page.texts)
    assert not page.tags & {"script", "a", "em", "s", "link"}
    assert len(page.sources) >= 6
    for source in page.sources:
        assert (written.folder / source).is_file() if ".md" in name else source.startswith("data:image/png")


def test_each_table_and_figure_is_a_file_for_a_paper(written):
    parts = written.folder / "report"
    with (parts / "runs.csv").open(newline="") as file:
        assert {row["task"] for row in csv.DictReader(file)} == {"a", f"'{ODD}"}
    assert r"evolve & 2 & 3/4 & 0 & " in (parts / "settings.tex").read_text()
    assert (parts / "solve-rate-usd.pdf").read_bytes().startswith(b"%PDF")


def test_predictions_have_a_file_for_each_setting_and_seed(written):
    folder = written.folder / "report/predictions"
    assert len(list(folder.iterdir())) == 4
    lines = map(json.loads, (folder / "evolve-small-s1.jsonl").read_text().splitlines())
    assert list(lines) == [
        {"instance_id": ODD, "model_name_or_path": "evolve-small-s1", "model_patch": ""},
        {"instance_id": "a", "model_name_or_path": "evolve-small-s1", "model_patch": "patch of a\n"},
    ]


def test_predictions_refuse_two_patches_for_one_task():
    make_run("runs/one")
    with pytest.raises(InputError, match="Move one of the two"):
        list(predictions(evo.load(make_run("runs/two").parent)))


def test_the_terminal_gets_the_main_table_and_the_cautions(written, capsys):
    show(written)
    printed = capsys.readouterr().out
    assert re.search(r"evolve +2 +3/4 +0 +75\.0 \[", printed)
    assert "Of 8 runs: 1 failed." in printed


@pytest.mark.parametrize("journal", ["not a journal\n", '{"kind":"Header","pla'])
def test_a_study_with_nothing_to_count_still_has_a_report_and_no_old_table(written, journal):
    (make_run("runs/bad") / "journal.jsonl").write_text(journal)
    Path("runs/report").mkdir()
    for name in ("runs.csv", "comparisons.tex", "fitness.pdf"):
        shutil.copy(written.folder / "report" / name, "runs/report")
    assert json.loads(evo.report("runs").to_json())["groups"][0]["finished"] == 0
    assert "Failed and unfinished runs" in Path("runs/report.md").read_text()
    assert not {"comparisons.tex", "fitness.pdf"} & {file.name for file in Path("runs/report").iterdir()}


@pytest.mark.parametrize("name", ["report.md", "report/models.tex", "report/runs.csv"])
def test_a_persons_own_report_is_left_alone(name):
    make_run("project/runs/one")
    (own := Path("project", name)).parent.mkdir(exist_ok=True)
    own.write_text("mine")
    with pytest.raises(InputError, match=f"{name} is not of an evo report"):
        evo.report("project")
    assert own.read_text() == "mine"


def test_the_figures_of_a_run_load_no_scipy():
    check = "import sys, evo.analysis.figures; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_wrong_option_or_folder_is_named(written):
    with pytest.raises(InputError, match="Did you mean 'tokens'"):
        evo.report(written.folder, cost="token")
    with pytest.raises(InputError, match="'eps' is no format"):
        evo.report(written.folder, figures=["eps"])
    Path("file").touch()
    with pytest.raises(EvoError, match="Cannot write file/report"):
        evo.report(written.folder, out="file")


def test_latex_has_no_live_special_character():
    table = Table("t", "50%", [words("a_b", "x")], [{"x": "[1] \\input{h} ^~<&#$\n\n"}])
    text = to_latex(table)
    assert r"\caption{50\%}" in text
    assert r"a\_b \\" in text
    assert r"{[}1{]} \textbackslash{}input\{h\} \textasciicircum{}\textasciitilde{}$<$\&\#\$ \\" in text


def test_a_latex_table_is_folded_to_the_page_and_continued_on_the_next():
    row = {"why": "Give --out. " * 12, "rate": 0.5, "low": 0.123, "high": 0.876}
    columns = [words("Why", "why"), *(estimate("Rate", "rate") for _ in range(4))]
    text = to_latex(Table("t", "Wide.", columns, [row] * 12))
    assert text.count(r"0.500\\{[}0.123, 0.876{]}") == 48
    assert text.count(r"-{}-out") == 144
    assert text.count(r"\begin{table}") - 1 == text.count("continued") > 0
    assert text.count(r"\label") == 1


def test_csv_keeps_numbers_and_all_rows_and_disarms_formulas():
    rows = [{"x": each} for each in ["+1", " @x", "-2", -2.5, float("nan"), *range(300)]]
    table = Table("t", "", [words("x", "x")], rows)
    assert to_csv(table).splitlines()[:6] == ["x", "'+1", "' @x", "'-2", "-2.5", '""']
    assert len(to_csv(table).splitlines()) == 306
    assert "the first 200 of 305 rows" in to_markdown([table])


def test_a_small_cost_never_reads_as_nothing():
    assert list(map(amount, [0.0, 0.00001234, 0.9996, 12345.6, 7])) == [
        "0",
        "0.0000123",
        "1.00",
        "12,346",
        "7",
    ]
    assert number("", "usd", unknown="unknown").show({"usd": float("nan")}) == "unknown"


def test_two_sweeps_are_matched_by_name_whatever_their_folders(capsys):
    make_study("a", {"x": "11", "y": "10"}, "evolve")
    make_study("a", {"x": "00"}, "rex")
    make_study("b", {"w": "1", "x": "10", "y": "1"}, "evolve", models="large", budget={"usd": 2})
    found = evo.compare("a", "b")
    assert found.runs[["task", "seed", "accepted_a", "accepted_b"]].to_numpy().tolist() == [
        ["x", 0, True, True],
        ["x", 1, True, False],
        ["y", 0, True, True],
    ]
    assert found.unmatched[["side", "setting", "task"]].to_numpy().tolist() == [
        *(["a", "evolve", "y"], ["a", "rex", "x"], ["a", "rex", "x"], ["b", "evolve", "w"])
    ]
    assert found.differences[["key", "a", "b"]].to_numpy().tolist() == [
        ["budget.usd", "null", "2"],
        ["models", "small", "large"],
    ]
    (setting,) = json.loads(found.to_json())["settings"]
    assert (setting["tasks"], setting["wins"], setting["losses"]) == (2, 1, 1)
    assert setting["usd_a"] == pytest.approx(0.025)
    compare(make_parser().parse_args(["compare", "a", "b"]))
    printed = capsys.readouterr().out
    assert re.search(r"evolve +x +1 +solved +unsolved", printed)
    assert "Unequal budgets: budget.usd is 2 or null" in printed


def test_two_runs_are_compared_whatever_differs():
    one, other = make_run("one", keys={"strategy.islands": 2}), make_run("other", "b", "rex", 1, price=None)
    found = evo.compare(one, other)
    assert found.differences["key"].tolist() == ["seed", "strategy", "task", "task.repo"]
    assert "| usd | 0.0200 | unknown |" in to_markdown(found.summary)


def test_runs_that_share_a_name_are_not_matched_by_position():
    for folder in ("a/one", "a/two", "b/one"):
        make_run(folder)
    found = evo.compare("a", "b")
    assert (len(found.runs), len(found.unmatched)) == (0, 3)
    assert "3 runs unmatched" in to_markdown(found.summary)


def test_sweeps_with_no_setting_in_common_are_all_unmatched():
    for strategy in ("evolve", "rex"):
        make_study("a", {"x": "1"}, strategy)
    found = evo.compare("a", make_study("b", {"x": "1"}, "refine"))
    assert found.unmatched["setting"].tolist() == ["evolve", "rex", "refine"]
    assert "keys are the same" not in to_markdown(found.summary)
