"""The `evo` command."""

from evo.cli.main import main

__all__ = ["main"]
