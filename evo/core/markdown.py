"""Quoting in Markdown, for prompts and reports."""

import re


def fenced(text: str, language: str = "") -> str:
    """`text` in a code fence that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    body = text.rstrip().removeprefix("\ufeff")
    return f"{fence}{language}\n{body}\n{fence}"
