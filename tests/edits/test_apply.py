import textwrap

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from evo.core.candidate import encode
from evo.core.errors import RefusedEditError
from evo.edits import apply_reply, split_lines
from tests.edits.replies import AWKWARD, CART, FILES, MENDED, RIGHT, WRONG, block, format_edit, lines


def edited(text, *blocks):
    return apply_reply("".join(block(*each, path="f.txt") for each in blocks), {"f.txt": text})["f.txt"]


def refusal(reply, files=FILES, **options):
    with pytest.raises(RefusedEditError) as caught:
        apply_reply(reply, files, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "reply",
    [
        block().lower(),
        block().replace("<<<<<<< ", "<<<<<<<").replace(">>>>>>> REPLACE", ">>>>>>>"),
        block().replace("<<<<<<<", "-------").replace(">>>>>>>", "+++++++"),
        block().replace("SEARCH", "ORIGINAL").replace("REPLACE", "UPDATED"),
        block(path="").replace("SEARCH", "SEARCH shop/cart.py"),
        "1. Mend the sign:\n" + textwrap.indent(f"~~~\n{block()}~~~\n", "   "),
        block(f"```python\n{WRONG}```\n", f"```python\n{RIGHT}```\n"),
        block(f"-{WRONG}", f"+{RIGHT}"),
        block(f"\n{WRONG}\n", f"\n{RIGHT}\n"),
        block("\t\tamount -= item\n", "\t\tamount += item\n"),
        block(f"for item in items:\n{WRONG}", f"for item in items:\n{RIGHT}"),
        *(block(f"{n}{WRONG}", f"{n}{RIGHT}") for n in ["4 | ", "  4\t", "4→", "L4: ", "4. ", "4 ", "> 4│"]),
        block(f"4: {WRONG}", RIGHT),
        block() + block(),
        block("the lines as they are\n", "the lines as they should be\n", "path/in/the/repo.py") + block(),
        block(replace="draft\n") + "No.</think>\n" + block(),
        "<thinking>a draft\n<<<<<<< SEARCH\n</thinking>" + block(),
        block() + "<think>\n" + block(replace="draft\n"),
    ],
)
def test_the_ways_that_models_bend_the_format_are_understood(reply):
    assert apply_reply(reply, FILES) == {"shop/cart.py": MENDED}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("<think>\n" + block(), "thinking"),
        (block("the lines as they are\n", "the lines as they should be\n"), "placeholder"),
        (block(replace="the lines as they should be\n"), "placeholder"),
        (block().replace("=======\n", ""), "no `=======`"),
        (block() + block().replace("<<<<<<< SEARCH\n", ""), "no `<<<<<<< SEARCH`"),
        (block().replace(">>>>>>> REPLACE\n", "") + block(), "cut off"),
        (block() + block(replace="        pass\n"), "earlier block"),
        (block() + block(RIGHT, WRONG), "changes nothing"),
        (block("amount = 0\n    for item in items:\namount -= item\n", "pass\n"), "indentation"),
        (block() * 201, "200 blocks"),
        ("x" * 1_000_001, "1,000,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_reason(reply, reason):
    assert reason in refusal(reply)


def test_a_refusal_quotes_the_nearest_real_lines():
    filler = "".join(f"value_{n} = compute({n})\n" for n in range(5000))
    message = refusal(block("    amount -= price\n"), {"shop/cart.py": filler + CART + filler})
    assert "`amount -= price`" in message
    assert WRONG in message
    assert len(message) < 500


def test_an_ambiguous_search_is_told_its_places():
    assert "lines 4, 9" in refusal(block(), {"shop/cart.py": CART + CART})


def test_a_block_may_build_on_an_earlier_one():
    assert edited("a\n", ("a\n", "b\nc\n"), ("c\n", "d\n")) == "b\nd\n"


def test_blocks_are_matched_against_what_their_author_saw():
    assert edited("a\nb\n", ("a\n", "b\n"), ("b\n", "a\n")) == "b\na\n"


def test_blocks_may_share_context():
    assert edited("a\nb\n", ("a\nb\n", "A\nb\n"), ("a\nb\n", "a\nB\n")) == "A\nB\n"


def test_two_insertions_at_one_line_both_happen():
    assert edited("a\n", ("a\n", "x\na\n"), ("a\n", "y\na\n")) == "x\ny\na\n"


def test_an_exact_match_beats_a_shifted_one():
    assert edited("a\n  a\n", ("  a\n", "  b\n")) == "a\n  b\n"


def test_spaces_become_the_tabs_of_the_file():
    assert edited("f:\n\ta\n", ("    a\n", "    if b:\n        a\n")) == "f:\n\tif b:\n\t\ta\n"


def test_shared_lines_keep_their_bytes():
    text = "a  \r\nb\n\n\fc\u2028d\r\n"
    assert edited(text, ("a\nb\n\fc\u2028d\n", "a\nB\n\fc\u2028d\n")) == text.replace("b", "B")


def test_undecodable_bytes_match_and_survive_in_a_changed_line():
    text = "x = 'caf\udce9 \udcff \udcfe' + 1\n"
    shown = "x = 'caf\ufffd \ufffd \ufffd' + 1\n"
    assert edited(text, (shown, shown.replace("1", "2"))) == text.replace("1", "2")


def test_nul_and_lone_surrogates_never_reach_a_file():
    assert edited("a\n", ("a\n", "\0\ud800\udc80\n")) == "\ufffd" * 3 + "\n"


def test_a_mistyped_search_is_not_split_at_the_underline_of_a_heading():
    reply = block("Title\n=======\nTypo\n", "Title\n=======\nNew\n", "a.rst")
    assert "Typo" in refusal(reply, {"a.rst": "Title\n=======\nText\n"})


def test_removing_everything_deletes_the_file():
    assert apply_reply(block(CART, ""), FILES) == {"shop/cart.py": None}


def test_a_new_file_can_be_edited_in_the_same_reply():
    assert apply_reply(block("", "a\n", "new.py") + block("a\n", "b\n", "new.py"), {}) == {"new.py": "b\n"}


def test_a_long_search_in_a_long_file_of_equal_lines_is_refused():
    assert "more than once" in refusal(block("a\n" * 10_000, "b\n"), {"shop/cart.py": "a\n" * 20_000})


@given(lines, lines, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]), st.data())
def test_a_formatted_edit_makes_exactly_its_change(old, new, ending, mark, data):
    start = data.draw(st.integers(1, len(old) + 1))
    end = data.draw(st.integers(start - 1, len(old)))
    result = [*old[: start - 1], *new, *old[end:]]
    assume(old and result and result != old)
    before, after = (mark + "".join(line + ending for line in each) for each in (old, result))
    reply = format_edit("my dir/f.txt", before, start, end, new)
    assert apply_reply(reply, {"my dir/f.txt": before}) == {"my dir/f.txt": after}


noise = st.lists(st.sampled_from([*AWKWARD, "\0", "\ud800", "\r"]) | st.text(max_size=4), max_size=3)


@given(noise, noise, noise, lines)
def test_any_reply_is_applied_or_refused_in_text_that_can_be_stored(lead, search, replace, old):
    reply = block(*("".join(f"{line}\n" for line in each) for each in (search, replace, lead)))
    try:
        stored = "".join(f"{path}{text}" for path, text in apply_reply(reply, {"a": "\n".join(old)}).items())
    except RefusedEditError as error:
        stored = str(error)
    assert b"\0" not in encode(stored)


@given(st.text("a\r\n\f\u2028\x85"))
def test_only_a_line_feed_ends_a_line(text):
    assert "".join(split_lines(text)) == text
    assert [line.removesuffix("\n") for line in split_lines(text + "a")] == (text + "a").split("\n")


@pytest.mark.parametrize(("mark", "new"), [(" ", "    1 + b"), (":", "    1: b,")])
def test_code_that_starts_with_a_number_is_not_taken_for_a_numbered_line(mark, new):
    reply = f"a.py\n<<<<<<< SEARCH\n2{mark}    b\n=======\n{new}\n>>>>>>> REPLACE\n"
    assert apply_reply(reply, {"a.py": "x = {\n    b\n}\n"}) == {"a.py": f"x = {{\n{new}\n}}\n"}
