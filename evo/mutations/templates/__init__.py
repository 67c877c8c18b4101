"""The kinds of edit that the engine knows. Importing a module adds its templates."""

from evo.mutations.site import TEMPLATES
from evo.mutations.templates import (
    calls,
    conditions,
    constants,
    expressions,
    fragments,
    guards,
    names,
    operators,
    statements,
)

__all__ = [
    "TEMPLATES",
    "calls",
    "conditions",
    "constants",
    "expressions",
    "fragments",
    "guards",
    "names",
    "operators",
    "statements",
]
