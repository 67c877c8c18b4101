from hypothesis import given
from hypothesis import strategies as st

from evo.core.candidate import Candidate, decode, encode, printable
from evo.core.markdown import fenced

paths, texts = st.sampled_from("abcd"), st.sampled_from(["", "x", "y"])


@given(st.dictionaries(paths, texts), st.lists(st.dictionaries(paths, st.none() | texts)))
def test_a_candidate_is_its_files_however_they_came_about(base, steps):
    candidate, files = Candidate(base), dict(base)
    for changes in steps:
        candidate, files = candidate.changed(changes), files | changes
    assert dict(candidate) == {path: text for path, text in files.items() if text is not None}
    assert candidate.id == Candidate(base).changed(files).id
    assert (candidate == Candidate(base)) == (dict(candidate) == base)


@given(st.binary())
def test_text_keeps_every_byte_and_can_always_be_shown(data):
    assert encode(decode(data)) == data
    assert printable(decode(data)) == data.decode(errors="replace")


@given(st.text("`\na"))
def test_no_text_closes_its_fence(text):
    fence, _, rest = fenced(text).partition("\n")
    assert fence not in rest.removesuffix(fence)
