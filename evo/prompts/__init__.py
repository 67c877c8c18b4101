"""What models are told: templates that a user can replace, and the code that goes into them."""

from evo.prompts.prompts import Format, Prompts

__all__ = ["Format", "Prompts"]
