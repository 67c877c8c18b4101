"""The manual's pages, and the examples in them."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page):
    """The language and the text of each example."""
    return [(each.info, each.content) for each in tokens(page) if each.type == "fence"]


def commands(text):
    """Those of a shell block, a line each and without comments."""
    lines = (re.sub(r"\s+# .*", "", line).strip() for line in text.replace("\\\n", " ").splitlines())
    return [line for line in lines if line]
