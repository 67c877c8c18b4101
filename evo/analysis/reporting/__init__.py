"""Reports of studies, and comparisons of two."""

from evo.analysis.reporting.comparing import Comparison, compare
from evo.analysis.reporting.writing import Report, report

__all__ = ["Comparison", "Report", "compare", "report"]
