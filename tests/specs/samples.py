"""Specs, as people write them."""

from pathlib import Path

from tests.tasks import write

BODY = """\
# {}

## Problem

It is missing.

## Requirements

- REQ-1: It is there.
- REQ-2: It is right.

## Acceptance criteria

- [ ] It works.
"""


def spec(title="Health", front=None):
    return (f"---\n{front}\n---\n" if front else "") + BODY.format(title)


def shelve(**fronts):
    """Write a spec of each name, with that front matter, into specs/."""
    return write(
        Path("specs").absolute(), {f"{name}.md": spec(name, front) for name, front in fronts.items()}
    )
