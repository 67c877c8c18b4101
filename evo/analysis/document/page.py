"""HTML: one page that needs no other file and no network."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import jinja2

from evo.analysis.document.blocks import Block


def to_html(blocks: Sequence[Block]) -> str:
    """The page. The first block is its title."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda png: b64encode(png).decode()
    template = environment.from_string(Path(__file__).with_name("page.html.jinja").read_text("utf-8"))
    stretches = [(kind.__name__, list(alike)) for kind, alike in groupby(blocks, type)]
    return template.render(title=blocks[0], stretches=stretches)
