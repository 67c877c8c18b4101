"""Language models. Importing and constructing one is free: its library loads on first use."""

from evo.models.api import ApiModel
from evo.models.local import LocalModel

__all__ = ["ApiModel", "LocalModel"]
