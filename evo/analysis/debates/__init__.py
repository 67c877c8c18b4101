"""Debates, as views of the journal: the transcript, its statistics, and two of them compared."""

from evo.analysis.debates.comparing import TwoDebates
from evo.analysis.debates.files import checked_target, is_only_a_debate, load, save, save_beside
from evo.analysis.debates.proceedings import Proceedings

__all__ = ["Proceedings", "TwoDebates", "checked_target", "is_only_a_debate", "load", "save", "save_beside"]
