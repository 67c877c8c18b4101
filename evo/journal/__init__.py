"""The journal: the one record of a run, of which everything else is a view."""

from evo.journal.journal import Journal, cannot_write
from evo.journal.ledger import Ledger, total
from evo.journal.reading import FILE_NAME, FORMAT, Entry, is_held, is_locked, opening, read, read_on

__all__ = [
    "FILE_NAME",
    "FORMAT",
    "Entry",
    "Journal",
    "Ledger",
    "cannot_write",
    "is_held",
    "is_locked",
    "opening",
    "read",
    "read_on",
    "total",
]
