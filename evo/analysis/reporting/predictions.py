"""Patches as the predictions that SWE-bench's harness reads."""

import json
import re
from collections.abc import Iterator

from evo.analysis.labels import UNKNOWN
from evo.analysis.study import Study
from evo.core.candidate import decode, digest, printable
from evo.core.errors import InputError

_LONGEST_NAME = 100


def predictions(study: Study) -> Iterator[tuple[str, str]]:
    """The name and the JSON Lines of a file for each setting and seed. A missing patch is an empty one."""
    runs = study.runs[study.runs["task"] != UNKNOWN]
    if len(again := runs[runs.duplicated(["label", "task", "seed"], keep=False)]):
        raise InputError(
            f"Predictions hold one patch for each task, and {again['run'].iloc[0]} has the setting, task and "
            "seed of another run. Move one of the two out of the folder."
        )
    names = _names(list(runs["label"].unique()))
    for (label, _), rows in runs.groupby(["label", "seed"], sort=False):
        name = f"{names[str(label)]}-s{int(rows['seed'].iloc[0])}"
        lines = (
            {"instance_id": task, "model_name_or_path": name, "model_patch": _patch(study, run)}
            for task, run in zip(rows["task"], rows["run"], strict=True)
        )
        yield f"{name}.jsonl", "".join(f"{json.dumps(line)}\n" for line in lines)


def _names(labels: list[str]) -> dict[str, str]:
    """The harness makes a folder of each name."""
    slugs = [re.sub(r"[^a-z0-9_.]+", "-", label.lower())[:_LONGEST_NAME].strip("-.") for label in labels]
    return {
        label: slug if slugs.count(slug) == 1 else f"{slug}-{digest(label)[:6]}"
        for label, slug in zip(labels, slugs, strict=True)
    }


def _patch(study: Study, run: str) -> str:
    file = study.folder(run) / "best.patch"
    return printable(decode(file.read_bytes())) if file.is_file() else ""
