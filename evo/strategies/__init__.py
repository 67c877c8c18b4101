"""The methods of search. Each is a `Strategy`: see evo/runtime/protocols.py."""

from evo.strategies.evolve import Evolve

__all__ = ["Evolve"]
