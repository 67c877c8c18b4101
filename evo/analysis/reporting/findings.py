"""A study's statistics, each worked out once."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import cast

import pandas as pd

from evo.analysis import statistics
from evo.analysis.cautions import Caution, cautions, of_plans
from evo.analysis.digest import Row
from evo.analysis.document.formats import plain
from evo.analysis.study import Study


@dataclass(frozen=True)
class Findings:
    """What the tables and the JSON are made from."""

    study: Study
    unit: str
    """Of cost."""
    groups: pd.DataFrame
    comparisons: pd.DataFrame

    @classmethod
    def of(cls, study: Study, cost: str | None, baseline: str | None) -> "Findings":
        """Raises `InputError` for a unit or a baseline that there is not."""
        unit = cost or statistics.cost_unit(study)
        return cls(study, unit, statistics.groups(study, unit), statistics.comparisons(study, baseline))

    @cached_property
    def cautions(self) -> list[Caution]:
        """What qualifies the numbers."""
        return [*of_plans(self.study), *cautions(self.study.runs)]

    @cached_property
    def pass_at_k(self) -> pd.DataFrame:
        """See `statistics.pass_at_k`."""
        return statistics.pass_at_k(self.study)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """See `statistics.scores`."""
        return statistics.scores(self.study)

    @cached_property
    def settings(self) -> dict[str, str]:
        """The short name for each label."""
        return dict(zip(self.groups["label"], self.groups["setting"], strict=True))

    def for_json(self) -> Row:
        """What `evo report --json` prints."""
        passes: dict[str, Row] = {label: {} for label in self.settings}
        for row in records(self.pass_at_k):
            passes[row["label"]][str(row["k"])] = row["rate"]
        groups = [row | {"pass_at_k": passes[row["label"]]} for row in records(self.groups)]
        found = {
            "runs": len(self.study.runs),
            "cost_unit": self.unit,
            "groups": [plain(row, "solve_rate") for row in groups],
            "comparisons": [plain(row, "difference") for row in records(self.comparisons)],
            "scores": [plain(row, "mean") for row in records(self.scores)],
            "cautions": list(map(asdict, self.cautions)),
        }
        return found | ({"groups": [], "comparisons": []} if self.study.only_plans else {})


def records(frame: pd.DataFrame) -> list[Row]:
    """The rows of a frame, with Python's own numbers."""
    return cast("list[Row]", frame.to_dict("records"))
