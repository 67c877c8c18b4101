"""What `evo merge` asks of a night's branch: the suite, and every spec."""

import logging
from dataclasses import replace

from evo.branches.branch import Branch
from evo.branches.planning import config_of
from evo.branches.runs import user_task
from evo.specs import shelf
from evo.specs.proof import Prover, Suite, proof_of

log = logging.getLogger(__name__)


def is_a_night(branch: Branch) -> bool:
    """Whether `evo auto` has committed to it."""
    return any("Spec" in each.trailers for each in branch.commits)


def failing(branch: Branch, pair: tuple[str, str], test: str | None, sandbox: str | None) -> list[str]:
    """What fails on the merged tree, the second of `pair`. A spec counts if it is done, or met on a side."""
    (ours, merged), repo = pair, branch.repo
    runs = list({run.id: run for each in branch.commits[::-1] if (run := branch.run_of(each))}.values())
    if suites := [(run, suite) for run in runs for suite in run.records(Suite)]:
        last, suite = suites[-1]
        config = last.config | {"task": str(last.task.folder or last.task.repo), "test": suite.test}
    else:
        log.warning("The night's runs are gone, so the usual test command is taken.")
        config = config_of([])
    task = replace(user_task(config | {"test": test or config["test"]}), hidden={}, score=None)
    prover = Prover(repo, task, confined=(sandbox or config["sandbox"]) != "none")
    log.info("Testing the merged result, and its specs.")
    found = prover.broken(runs, ours, merged)
    folder, done = shelf.find(task.repo), {each.trailers.get("Spec") for each in branch.commits}
    for spec in shelf.read_all(folder) if shelf.paths(folder) else ():
        if not (proof := proof_of(spec, branch)) or prover.meets(proof, merged):
            continue
        if spec.version in done or prover.meets(proof, ours) or prover.meets(proof, branch.tip):
            found.append(f"the spec {spec.name}")
    return found
