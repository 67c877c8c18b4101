from hypothesis import given, strategies
from pathspec import GitIgnoreSpec

from evo.repo.patterns import any_of

PATTERNS = ["tests/", "/spec/", "test_*", "*.so", ".*_cache/", "/venv", "a[-_]b*.json", ".git"]
NAMES = [
    "tests",
    "spec",
    "test_a",
    "a.so",
    ".x_cache",
    "venv",
    "a-b.json",
    ".git",
    "src",
    "new\nline",
    "atests",
]


@given(
    strategies.lists(strategies.sampled_from(PATTERNS), min_size=1),
    strategies.lists(strategies.sampled_from(NAMES), min_size=1, max_size=3).map("/".join),
)
def test_it_agrees_with_pathspec(patterns, path):
    assert any_of(*patterns)(path) == GitIgnoreSpec.from_lines(patterns).match_file(path)
