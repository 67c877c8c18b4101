import json
from dataclasses import replace
from pathlib import Path

import pytest

from evo.analysis import debates
from evo.analysis.debates.differences import Difference
from evo.cli.main import main
from evo.core.errors import InputError
from evo.core.model import Usage
from evo.journal.debates import Debate, Seat, Speech


def held(name, *speeches, degraded=()):
    said = tuple(
        Speech(at, member, "m", text, Usage(10, 5, 0.01), *more) for at, member, text, *more in speeches
    )
    debate = Debate("Tabs?", "standard", 3, (Seat("ann", "You doubt.", "m"),))
    return debates.Proceedings(debate, said, False, degraded, Path(name))


A = held("a", (1, "ann", "Use tabs here."), (1, "bob", "Same."), (None, "chairman", "Tabs."))
B = held(
    "b",
    (1, "bob", "Same."),
    (1, "ann", "Use <script>x</script> **here**."),
    (2, "bob", "More.", True),
    (2, "ann", "Less."),
    degraded=("cy failed.",),
)


def test_statistics_are_by_round_and_by_member():
    statistics = json.loads(B.to_json())["statistics"]
    assert [(row["round"], row["agreement"]) for row in statistics["rounds"]] == [(1, None), (2, 0.5)]
    assert [(row["member"], row["tokens"], row["usd"]) for row in statistics["members"]] == [
        ("bob", 30, 0.02),
        ("ann", 30, 0.02),
    ]
    assert "**Degraded · 2 of 3 rounds" in B.to_markdown()
    unpriced = replace(A, speeches=(replace(A.speeches[0], usage=Usage(1, 1, None)), *A.speeches[1:]))
    assert unpriced.outcome.endswith("cost unknown")


def test_members_are_matched_by_name_within_each_round():
    assert [(each.round, each.member, each.note) for each in debates.TwoDebates(A, B).pairs] == [
        (1, "ann", "33.3% alike"),
        (1, "bob", "the same"),
        (2, "bob", "only in B"),
        (2, "ann", "only in B"),
        (None, "chairman", "only in A"),
    ]


def test_differences_are_by_word_and_no_mark_spans_a_line():
    found = Difference.of("keep  the\nold way now", "keep the new\nroad now")
    assert found.to_markdown() == "keep the ~~old way~~ **new**\n\n**road** now"


def test_compare_saves_markdown_and_html_in_which_speeches_stay_text(capsys):
    debates.save(A, Path("a.json"))
    Path("B.JSON").write_bytes(b"\xef\xbb\xbf" + B.to_json().replace("\n", "\r\n").encode())
    assert debates.load("B.JSON") == B
    assert main(["compare", "a.json", "B.JSON"]) == 0
    printed = capsys.readouterr().out
    assert r"Use ~~tabs here.~~ **\<script\>x\</script\> \*\*here\*\*.**" in printed
    assert "- B: cy failed." in printed
    for name in ("two.md", "two.html") * 2:
        assert main(["compare", "a.json", "B.JSON", "--save", name]) == 0
    assert Path("two.md").read_text() == printed
    page = Path("two.html").read_text()
    assert "tabs here.</del>" in page
    assert "&lt;script&gt;x&lt;/script&gt; **here**.</ins>" in page
    assert "<script" not in page


@pytest.mark.parametrize("name", ["missing", ".", "notes.md", "other.json"])
def test_what_is_no_debate_is_refused(name):
    Path("notes.md").write_bytes(b"\xff")
    Path("other.json").write_text('{"debate": 1}')
    with pytest.raises(InputError, match="holds no debate"):
        debates.load(name)


@pytest.mark.parametrize(
    ("name", "said"), [("a.txt", "End it in"), ("no/a.md", "no folder"), ("a.md", "exists")]
)
def test_a_target_that_would_fail_or_lose_a_file_is_refused(name, said):
    Path("a.md").write_text("# Debate\n\nMy own notes.")
    with pytest.raises(InputError, match=said):
        debates.checked_target(name, [".md"])
