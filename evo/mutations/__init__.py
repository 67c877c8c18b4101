"""The offline repair engine: general templates, tried best first. There is no language model in it."""

from evo.mutations.ranking import mutations
from evo.mutations.text import Mutation

__all__ = ["Mutation", "mutations"]
