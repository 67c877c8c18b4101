"""MAP-Elites over patches: measures, archives and islands."""

from evo.archive.archive import Archive, Cell
from evo.archive.islands import Islands, Placement
from evo.archive.measures import Measure, MeasureName, Range, measures_for

__all__ = ["Archive", "Cell", "Islands", "Measure", "MeasureName", "Placement", "Range", "measures_for"]
