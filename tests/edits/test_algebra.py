import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo.core.candidate import Candidate
from evo.edits import diff, from_hunks, hunks, merge, pack, size, split_lines, unpack
from tests.edits.replies import texts

paths = st.sampled_from(["a", "b"])
bases = st.dictionaries(paths, texts)
changes = st.dictionaries(paths, st.none() | texts)


def candidate(base, text):
    """Each character stands for a line."""
    old, new = ("".join(f"{line}\n" for line in each) for each in (base, text))
    return Candidate({"f": old}).changed({"f": new})


@given(bases, changes)
def test_hunks_put_together_are_the_candidate(base, change):
    whole = Candidate(base).changed(change)
    assert from_hunks(base, reversed(hunks(whole))) == unpack(base, pack(whole)) == whole
    for hunk in hunks(whole):
        assert tuple(split_lines(whole[hunk.path])[n - 1] for n in hunk.lines) == (hunk.added or ())


@given(st.randoms(use_true_random=False), st.sampled_from([2, 30, 3000]))
def test_hunks_of_long_files_put_together_are_the_candidate(random, variety):
    old = [chr(0x100 + random.randrange(variety)) for _ in range(300)]
    new = old.copy()
    for _ in range(5):
        start = random.randrange(len(new))
        new[start : start + random.randrange(4)] = random.sample(old, random.randrange(4))
    whole = candidate(old, new)
    assert from_hunks(whole.base, hunks(whole)) == whole


@given(bases, changes, changes)
def test_merging_is_symmetric_and_adds_nothing_to_itself(base, one, other):
    a, b = Candidate(base).changed(one), Candidate(base).changed(other)
    assert merge(a, b) == merge(b, a)
    assert merge(a, a) == merge(a, Candidate(base)) == a


@given(st.lists(st.tuples(st.integers(1, 3), st.booleans(), st.booleans()), max_size=8))
def test_merging_takes_each_replaced_line_once(plan):
    def version(takes):
        rows = [[f"new {n}.{k}" for k in range(row[0])] if takes(row) else [n] for n, row in enumerate(plan)]
        return candidate(range(len(plan)), [line for row in rows for line in row])

    merged = merge(version(lambda row: row[1]), version(lambda row: row[2]))
    assert merged == version(lambda row: row[1] or row[2])


@pytest.mark.parametrize(
    ("base", "one", "other", "merged"),
    [
        ("abcd", "aXcd", "abYd", "aXYd"),
        ("abcd", "aXcd", "aXYd", "aXYd"),
        ("abcd", "aXYcd", "aXYZd", "aXYZd"),
        ("abcd", "PXYcd", "aXYQd", "PXYQd"),
        ("abcd", "acd", "aZd", "aZd"),
        ("abcd", "aXbcd", "aXYcd", "aXYcd"),
        ("abcd", "aXYd", "abZcd", "aXZYd"),
        ("ab--c", "ab--N--c", "Xb--N--c", "Xb--N--c"),
        ("abcd", "aXcd", "aYcd", None),
        ("abcd", "acd", "aYcd", None),
        ("abcd", "aXbcd", "aYbcd", None),
    ],
)
def test_merging(base, one, other, merged):
    assert merge(candidate(base, one), candidate(base, other)) == (merged and candidate(base, merged))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"f": None}, {"f": "b\n"}),
        ({"new": "a\n"}, {"new": "b\n"}),
        ({"new": ""}, {"new/below": ""}),
        ({"f": "b"}, {"f": "a\nc\n"}),
    ],
)
def test_changes_that_cannot_both_hold_conflict(one, other):
    start = Candidate({"f": "a\n"})
    assert merge(start.changed(one), start.changed(other)) is None


def test_size_counts_lines_added_and_removed():
    start = Candidate({"a": "1\n2\n", "b": "1\n2\n3\n"})
    assert size(start.changed({"a": "1\nx\ny\n", "b": None, "c": "1\n"})) == 3 + 3 + 1


@pytest.mark.parametrize("variety", [1, 7, 20_000])
def test_far_apart_changes_in_a_long_file_stay_small(variety):
    old = [n % variety for n in range(20_000)]
    assert size(candidate(old, ["x", *old[1:9000], "y", *old[9001:-1], "z"])) == 6


def test_git_applies_the_diff(tmp_path):
    base = {"long": "".join(f"{n}\n" for n in range(30)), "open": "a\nb", "gone": "x\n"}
    old = Candidate(base).changed({"open": "a\nc"})
    long = base["long"].replace("\n3\n", "\n").replace("\n7\n", "\n7\nx\n").replace("25", "y")
    new = Candidate(base).changed({"long": long, "gone": None, "made": "z\n"})
    for path, text in old.items():
        (tmp_path / path).write_text(text)
    subprocess.run(["git", "apply"], input=diff(old, new), text=True, cwd=tmp_path, check=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict(new)


def test_a_diff_is_printable():
    start = Candidate({"f": "a\nb\n"})
    shown = diff(start, start.changed({"f": "a\n\udce9\n", "g": "\0"}), context=0)
    assert shown.startswith("--- a/f\n+++ b/f\n@@ -2 +2 @@\n-b\n+\ufffd\n")
    assert shown.endswith("Binary files differ\n")
