"""Columns by the kind of thing in them, so that a number reads the same in every table."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from evo.analysis.document.blocks import Column

Form = Callable[[float], str]


def words(heading: str, name: str) -> Column:
    """The field `name`, as text."""
    return Column(heading, lambda row: "" if _unknown(row[name]) else str(row[name]), numeric=False)


def number(heading: str, name: str, form: Form | None = None, unknown: str = "") -> Column:
    """The field `name` in a `form`, by default `amount`."""
    return Column(heading, lambda row: unknown if _unknown(row.get(name)) else _shown(row[name], form))


def estimate(
    heading: str, name: str, limits: str = "", form: Form | None = None, unknown: str = ""
) -> Column:
    """The field `name` with its interval, if it has one, from the fields `limits` + low and high."""
    point = number(heading, name, form, unknown)

    def show(row: Mapping[str, Any]) -> str:
        low, high = row.get(f"{limits}low"), row.get(f"{limits}high")
        if low is None or high is None or math.isnan(low + high):
            return point.show(row)
        return f"{point.show(row)} [{_shown(low, form)}, {_shown(high, form)}]"

    return Column(heading, show)


def detail(column: Column) -> Column:
    """`column`, which a narrow terminal may leave out."""
    return replace(column, detail=True)


def both(heading: str, first: str, second: str) -> Column:
    """Two costs in one cell."""
    costs = [number("", name, unknown="unknown") for name in (first, second)]
    return Column(heading, lambda row: " / ".join(each.show(row) for each in costs))


def amount(value: float) -> str:
    """Three significant digits, or all those before the point; a count as it is."""
    if isinstance(value, int) or not value:
        return f"{value:,.0f}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(float(f'{value:.3g}')))))}f}"


def exact(value: float) -> str:
    """Enough digits to tell good scores apart."""
    return f"{value:.6g}"


def percent(share: float) -> str:
    """Without the sign, which is in the heading."""
    return f"{100 * share:.1f}"


def points(difference: float) -> str:
    """A difference of shares, in percentage points."""
    return f"{100 * difference:+z.1f}"


def p_value(p: float) -> str:
    """Three decimals."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _shown(value: float, form: Form | None) -> str:
    return "∞" if value == math.inf else (form or amount)(value).replace("-", "\N{MINUS SIGN}")


def _unknown(value: object) -> bool:
    return value is None or value != value
