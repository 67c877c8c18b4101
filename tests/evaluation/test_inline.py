import pytest

from evo.core.candidate import Candidate
from evo.evaluation.inline import changed_inline_test

RUST = """\
/// ```
/// assert_eq!(double(4), 8);
/// ```
pub fn double(n: u32) -> u32 {
    n + 2
}

#[cfg(test)]
mod tests {
    #[test]
    fn doubles() {
        assert_eq!(super::double(3), 6);
    }
}

pub fn after() -> u32 { 0 }
"""
PYTHON = '''\
def double(n):
    """Twice as much.

    >>> double(4)
    8
    """
    return n + 2

def test_double():
    assert double(3) == 6
'''


@pytest.mark.parametrize(("path", "text"), [("src/lib.rs", RUST), ("sums.py", PYTHON)])
@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [("n + 2", "n * 2", False), ("{ 0 }", "{ 1 }", False), ("8", "6", True), ("6", "5", True)],
)
def test_the_code_may_change_and_its_tests_may_not(path, text, old, new, refused):
    candidate = Candidate({path: text}).changed({path: text.replace(old, new)})
    assert changed_inline_test(candidate, {"sums.py::test_double"}) == (path if refused else None)


def test_examples_that_no_runner_collects_are_only_prose():
    candidate = Candidate({"sums.py": PYTHON}).changed({"sums.py": PYTHON.replace("8", "6")})
    assert changed_inline_test(candidate, {"tests/test_sums.py::test_double"}) is None
