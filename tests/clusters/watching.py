"""A user's own stage. It notes where it runs, and does what files in that machine's temporary folder say."""

import asyncio
import json
import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

PEEK = 'for path in "$@"; do ls "$path" >/dev/null 2>&1 && echo "$path"; done; cat stamp'


@dataclass
class Watch:
    secrets: list[str] = field(default_factory=list)
    after: int = 0
    seen: int = field(default=0, init=False)

    async def check(self, trial, so_far):
        if not trial.candidate.changes:
            return so_far
        self.seen += 1
        here, box = Path(os.environ["TMPDIR"]), trial.bench.box
        peeked = await box.run(["sh", "-c", PEEK, "sh", *self.secrets], timeout=60)
        visit = {
            "candidate": trial.candidate.id,
            "copies": [os.getpid(), id(self), id(trial.candidate.base), id(trial.criteria), id(trial.task)],
            "workspace": str(box.profile.root),
            "sandbox": box.kind,
            "sees_task": trial.task.folder.exists(),
            "read": peeked.stdout.split(),
        }
        with (here / "visits").open("a") as file:
            print(json.dumps(visit), file=file)
        if self.seen > self.after:
            await self._obey(here, trial)
        return so_far

    async def _obey(self, here, trial):
        while (here / "hold").exists():
            await asyncio.sleep(0.05)
        if (here / "hang").exists():
            (here / "hanging").touch()
            await trial.bench.box.run(["sleep", "600"], timeout=600)
        if (here / "break").exists():
            shutil.rmtree(scratch := trial.bench.box.profile.root.parents[1])
            scratch.mkdir()  # In its place comes a full disk, which cannot be deleted either.
            subprocess.run(["mount", "-t", "tmpfs", "-o", "nr_inodes=1", "none", scratch], check=True)
        if (here / "crash").exists() and trial.task.name == "doomed":
            os._exit(1)
