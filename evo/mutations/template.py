"""What a template is, and how one joins the engine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from evo.mutations.site import Site
from evo.mutations.text import Edit

Edits = Iterator[Edit]
Propose = TypeVar("Propose", bound=Callable[[Any, Site], Edits])

MAX_EDITS = 60
"""The most edits that one template makes of one node."""


@dataclass(frozen=True)
class Template:
    """One kind of edit."""

    name: str
    propose: Callable[[Any, Site], Edits]
    accepts: type
    prior: float
    wide: bool
    cures: tuple[str, ...]


TEMPLATES: list[Template] = []


def template(
    prior: float, *, wide: bool = False, cures: tuple[str, ...] = ()
) -> Callable[[Propose], Propose]:
    """Add a function `(node, site)` to the engine. It gets each node of the type in `node`'s annotation.

    `prior` is how likely such a node is to need this kind of edit, where a comparison's operator is 1. The
    edits share it by their `fit`; fits that sum to less than 1 leave the rest unused. `wide` keeps the
    template to the strong tier. A failure that shows one of `cures` (see `Clues.signs`) raises the prior.
    """

    def add(propose: Propose) -> Propose:
        TEMPLATES.append(
            Template(propose.__name__, propose, propose.__annotations__["node"], prior, wide, cures)
        )
        return propose

    return add
