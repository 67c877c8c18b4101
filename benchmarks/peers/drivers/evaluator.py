"""The peers' evaluator: copy the repository, put the program in, and run pytest.

The files of this folder run in the peers' environments, and in a trial's folder, which holds `job.json`.
ShinkaEvolve imports this one for each candidate, so it imports little.
"""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

JOB = json.loads(Path("job.json").read_text())
"""The fields of `benchmarks.peers.tools.Job`."""
PROGRAM = (Path(JOB["repo"]) / JOB["path"]).read_text()
OPTIONS = ("-q", "--tb=line", "--disable-warnings", "-p", "no:cacheprovider")
FEEDBACK = 600
"""So many characters from the end of pytest's output go to the model."""


def evaluate(program: str) -> tuple[float, str]:
    """The share of the tests that `program` passes, and what pytest said. Each call is logged."""
    score, said = (_recall if JOB["memo"] else _run_tests)(program) if JOB["tested"] else (0.5, "")
    with Path("verdicts.jsonl").open("a") as log:
        print(json.dumps([time.monotonic(), score, re.findall(r" _ = (\d+)", program)]), file=log)
    return score, said


def _recall(program: str) -> tuple[float, str]:
    memo = Path("memo-" + "".join(str(int(text in program)) for text in JOB["memo"]))
    if not memo.exists():
        memo.write_text(json.dumps(_run_tests(program)))
    score, said = json.loads(memo.read_text())
    return score, said


def _run_tests(program: str) -> tuple[float, str]:
    copy = Path(f"copy-{os.urandom(8).hex()}")
    shutil.copytree(JOB["repo"], copy)
    (copy / JOB["path"]).write_text(program)
    pytest = [JOB["python"], "-m", "pytest", *OPTIONS, *JOB["pytest"].split()]
    said = subprocess.run(pytest, cwd=copy, capture_output=True, text=True, check=False).stdout
    shutil.rmtree(copy)
    counts = {word: int(count) for count, word in re.findall(r"(\d+) (\w+)", said.splitlines()[-1])}
    passed, failed = counts.get("passed", 0), counts.get("failed", 0)
    return passed / max(passed + failed, 1), said[-FEEDBACK:]
