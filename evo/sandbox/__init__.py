"""Where code that a model wrote runs: confined, bounded, and forked from a warm interpreter."""

from evo.sandbox.box import Box
from evo.sandbox.connection import SandboxError
from evo.sandbox.inside.disk import discard
from evo.sandbox.probe import choose, insist
from evo.sandbox.profile import Finished, Kind, Limits, Profile, Through
from evo.sandbox.through import BoxThrough

__all__ = [
    "Box",
    "BoxThrough",
    "Finished",
    "Kind",
    "Limits",
    "Profile",
    "SandboxError",
    "Through",
    "choose",
    "discard",
    "insist",
]
