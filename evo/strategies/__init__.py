"""The methods of search. Each is a `Strategy`: see evo/runtime/protocols.py."""

from evo.strategies.best_of_n import BestOfN
from evo.strategies.council import Council
from evo.strategies.ensemble import Ensemble
from evo.strategies.evolve import Evolve
from evo.strategies.ratchet import Ratchet
from evo.strategies.refine import Refine
from evo.strategies.rex import Rex
from evo.strategies.team import Team

__all__ = ["BestOfN", "Council", "Ensemble", "Evolve", "Ratchet", "Refine", "Rex", "Team"]
