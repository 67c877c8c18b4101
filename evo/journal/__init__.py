"""The journal: the one record of a run, of which everything else is a view."""

from evo.journal.journal import FILE_NAME, FORMAT, Entry, Journal, cannot_write, read
from evo.journal.ledger import Ledger, total

__all__ = ["FILE_NAME", "FORMAT", "Entry", "Journal", "Ledger", "cannot_write", "read", "total"]
