"""Fault localisation: which lines to show a model, or to mutate."""

from evo.localisation.suspects import suspects

__all__ = ["suspects"]
