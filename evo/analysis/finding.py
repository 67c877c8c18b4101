"""Finding the runs beneath a folder, also those that a sweep has not started."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import yaml

from evo import journal
from evo.analysis import digest, distilling
from evo.analysis.digest import COSTS, Digest, Row
from evo.core.errors import InputError
from evo.journal import roster
from evo.journal.roster import Job

_OF_MLFLOW = {"mlruns", "mlartifacts"}
"""They hold copies of rosters, whose jobs would all seem to be waiting."""
_WORTH_PROCESSES = 100_000_000
"""Bytes of journals that take longer to read than new processes take to start."""
_OVERHEAD = 30_000
"""What each run takes besides, in such bytes."""


def find_runs(root: Path, *, keep: bool) -> dict[Path, Digest]:
    """The digest of each run at or beneath `root`. With `keep`, those that had to be made are stored."""
    if not (found := survey(root, partial(_digests, keep=keep), strict=True)):
        raise InputError(f"There is no run in {root}. Name a run's folder, or a folder of runs.")
    return found


def survey(
    root: Path, digests: Callable[[list[Path]], dict[Path, Digest]], *, strict: bool = False
) -> dict[Path, Digest]:
    """The same, though there may be none. `digests` gives those of the folders that have a journal.

    A damaged roster hides the jobs that have not begun. That raises a solve rate, so `strict` refuses it.
    """
    journals: list[Path] = []
    jobs: dict[Path, Job] = {}
    for folder, files in _walk(root):
        if journal.FILE_NAME in files and _size(folder):
            journals.append(folder)
        elif roster.FILE_NAME in files:
            with nullcontext() if strict else suppress(InputError):
                sweep = roster.read_roster(folder)
                jobs |= {folder / job.folder: job for job in sweep.jobs} if sweep else {}
    found = digests(journals)
    for folder, job in jobs.items():
        found[folder] = _as_job(found.get(folder), job)
    return _completed(dict(sorted(found.items(), key=lambda item: str(item[0]))))


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Links are followed, since they are how a study is put together from the runs of several sweeps."""
    seen = set()
    for folder, folders, files in os.walk(root, followlinks=True):
        try:
            status = Path(folder).stat()
        except FileNotFoundError:  # It has been deleted since it was listed.
            continue
        if (inode := (status.st_dev, status.st_ino)) in seen:
            folders.clear()
            continue
        seen.add(inode)
        folders[:] = sorted(set(folders) - _OF_MLFLOW)
        yield Path(folder), files


def _size(folder: Path) -> int:
    try:
        return (folder / journal.FILE_NAME).stat().st_size
    except OSError:
        return 1  # Reading it will say why.


def _digests(folders: list[Path], keep: bool) -> dict[Path, Digest]:
    found = {folder: stored for folder in folders if (stored := digest.stored(folder))}
    missing = [folder for folder in folders if folder not in found]
    distil = partial(distilling.distil, keep=keep)
    if len(missing) > 1 and sum(_size(folder) + _OVERHEAD for folder in missing) > _WORTH_PROCESSES:
        from joblib import Parallel, delayed

        # A worker may outlive the working folder in which it was started.
        made = Parallel(n_jobs=-1)(delayed(distil)(folder.absolute()) for folder in missing)
    else:
        made = map(distil, missing)
    return found | dict(zip(missing, made, strict=True))


def _as_job(found: Digest | None, job: Job) -> Digest:
    """What the journal says, and where it is silent, what the roster does."""
    found = found or Digest(dict.fromkeys((*COSTS, "evaluations"), 0) | {"status": "not started"})
    run = {name: getattr(job, name) for name in ("task", "strategy", "models", "seed")} | found.run
    if job.error and run["status"] in ("not started", "unfinished"):
        run |= {"status": "failed", "error": job.error}
    return replace(found, run=run, identity=found.identity or job.identity, budget=found.budget or job.budget)


def _completed(found: dict[Path, Digest]) -> dict[Path, Digest]:
    """A run that has not ended, or never began, must still count against its setting."""
    prompts = Counter(filter(None, (each.identity.get("prompts.templates") for each in found.values())))
    usual = {"prompts.templates": max(prompts, key=prompts.__getitem__, default=None)}
    for folder, each in found.items():
        if each.identity and not each.identity.get("prompts.templates"):
            found[folder] = each = replace(each, identity=each.identity | usual)
        if each.identity and each.budget is None:
            found[folder] = replace(each, budget=_configured_budget(folder))
    return found


def _configured_budget(folder: Path) -> Row | None:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        budget = yaml.load((folder / "config.yaml").read_bytes(), loader)["budget"]
        return {name: limit and float(limit) for name, limit in budget.items()}
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError):
        return None
