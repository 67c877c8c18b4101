"""`evo auto`: each spec in turn is an ordinary run, on the code that the earlier ones left on one branch."""

import logging
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial

from evo.branches import trees
from evo.branches.applying import commit_patch, with_tests
from evo.branches.branch import DETACHED, PREFIX, Branch, alone_on, desk_of, new_name
from evo.branches.checking import some
from evo.branches.copies import copy_task
from evo.branches.planning import Conduct, fingerprint
from evo.branches.repository import Repository
from evo.branches.runs import Source, StoredRun, user_task
from evo.core.errors import EvoError, InputError
from evo.core.paths import resolved
from evo.experiment.ensemble import assemble
from evo.experiment.plan import RUNS
from evo.experiment.settings import Config, Settings
from evo.sandbox import discard
from evo.specs import shelf
from evo.specs.nights import GOOD, SETTLED, Decision, Night, State, stem
from evo.specs.proof import Proof, Prover, Suite, only_skips, proof_of
from evo.specs.spec import Spec

log = logging.getLogger(__name__)

MOST_ERRORS = 3
"""An error may be one spec's own. After so many runs in a row have had one, no more are started."""


@dataclass
class Auto:
    """Works on the branch evo/`name`. The `config`'s budget.usd is for all specs together."""

    config: Config
    conduct: Conduct
    name: str
    error: bool = False
    """Whether a provider or evo itself has failed."""
    _stop: str | None = None
    """Why no more runs are started."""
    _errors_in_a_row: int = 0

    def __post_init__(self) -> None:
        self.settings = Settings.of(self.config)
        _ = assemble(self.settings).agents  # So that a missing key or price is told once, and at once.
        self.task = replace(user_task(self.config), hidden={}, score=None)
        self.repo, self.name = Repository.around(self.task.repo), PREFIX + self.name.removeprefix(PREFIX)
        self.specs = shelf.read_all(shelf.find(self.task.repo))
        if not self.branch:
            new_name(self.repo, self.name, "")
        self._refuse_checkout()
        self._head, self._base = self.repo.head, self.repo.current or DETACHED
        self._prover = Prover(self.repo, self.task, self.settings.sandbox != "none", "sandbox=none")

    @property
    def branch(self) -> Branch | None:
        """It begins with the first spec that is done."""
        return Branch.read(self.repo, self.name) if self.repo.tip(self.name) else None

    @property
    def tip(self) -> str:
        """The commit on which the next spec builds."""
        return self.repo.tip(self.name) or self._head

    @cached_property
    def night(self) -> Night:
        """The one that is under way."""
        usual = self.repo.top / RUNS / f"auto-{self.name.removeprefix(PREFIX)}"
        return Night.open(resolved(self.config["out"] or usual))

    @property
    def halted(self) -> bool:
        """Whether a spec is waiting, so that the night is to go on."""
        return any(each.state == "waiting" for each in self.night.decisions.values())

    def alone(self) -> AbstractContextManager[None]:
        """Keeps other processes off the branch."""
        return alone_on(self.repo, self.name)

    def work(self) -> list[Decision]:
        """Decide on each spec, and then see that those which were met still are."""
        decisions = self.night.decisions
        for spec in self.specs:
            if not self._stands(spec, decisions.get(spec.name)):
                decisions[spec.name] = self._decide(spec)
                self.night.save()
            log.info("%s: %s. %s", spec.name, decisions[spec.name].state, decisions[spec.name].reason)
        self.night.decisions = {
            spec.name: self._check_again(spec, decisions[spec.name]) for spec in self.specs
        }
        return list(self.night.decisions.values())

    def _stands(self, spec: Spec, decision: Decision | None) -> bool:
        if not decision or decision.state not in SETTLED or decision.version != spec.version or spec.problems:
            return False
        commit = decision.commit or self.tip  # The branch may have been dropped since.
        return self.repo.maybe("merge-base", "--is-ancestor", "--", commit, self.tip) is not None

    def _decide(self, spec: Spec) -> Decision:
        decide = partial(Decision, spec.name, spec.version)
        if spec.problems:
            return decide("malformed", " ".join(f"Line {line}: {text}" for line, text in spec.problems[:5]))
        proof = proof_of(spec, self.branch)
        try:
            lacking = self._prover.lacking(proof, self.tip) if proof else []
            if proof and not lacking:
                written = proof.tests if proof.written else ()
                return decide("met", "Its tests pass already.", commit=self.tip, written_tests=written)
            if spec.ticked and not proof:
                return decide("met", "Every criterion is ticked. No test shows that.")
            if unmet := [name for name in spec.depends_on if self.night.decisions[name].state not in GOOD]:
                return decide("blocked", f"It depends on {some(unmet)}, not met.")
            if only_skips(lacking):
                return decide("unproven", f"None of its tests fails, but not all run: {some(lacking)}.")
            return decide("waiting", self._stop) if self._stop else self._carry_out(spec, proof)
        except InputError as error:
            return decide("refused", str(error))
        except EvoError as error:  # There is still a report in the morning.
            self._stop, self.error = str(error), True
            return decide("waiting", self._stop)
        except Exception as crash:
            log.exception("%s: its run has crashed.", spec.name)
            return decide("waiting", self._count(repr(crash)))

    def _count(self, error: str) -> str:
        self.error, self._errors_in_a_row = True, self._errors_in_a_row + 1
        if self._errors_in_a_row >= MOST_ERRORS:
            self._stop = f"{MOST_ERRORS} runs in a row have stopped on an error. The last: {error}"
        return error

    def _carry_out(self, spec: Spec, proof: Proof | None) -> Decision:
        before = self.tip
        run = self._run(spec, proof, before)
        result, written = run.result, run.result.written_tests or ()

        def decide(state: State, reason: str, commit: str | None = None) -> Decision:
            tests = proof.tests if proof and proof.written else written
            return Decision(spec.name, spec.version, state, reason, run.folder.name, commit, tests)

        if result.error:
            return decide("waiting", self._count(result.error))
        self._errors_in_a_row = 0
        if result.stop_reason == "usd" and not result.solved:
            self._stop = "budget.usd is used up. Raise it."
            return decide("waiting", self._stop)
        if result.written_tests == () and result.stop_reason == "exhausted":
            return decide("unproven", "No test that a model wrote fails. That does not show that it is met.")
        if objection := result.objection(self.settings.least_confidence):
            return decide("failed", objection if result.solved else result.verdict)

        trailers = {"spec": spec.version} | ({"tests": written[0]} if written else {})
        trailers |= {} if self.branch else {"base": self._base}
        after = with_tests(self.repo, run, commit_patch(self.repo, run, before, before, None, **trailers))
        failing = self._prover.broken([run], before, after)
        if failing := failing or (self._prover.lacking(proof, after) if proof else []):
            reason = f"The run solved it, but with its commits these fail: {some(failing)}."
            return decide("unproven" if only_skips(failing) else "failed", reason)
        self._advance(before, after)
        return decide("done", result.verdict, after)

    def _run(self, spec: Spec, proof: Proof | None, commit: str) -> StoredRun:
        config: Config = dict(self.config, goal=spec.text, test=spec.test or self.config["test"], ci=True)
        config["wish"] = config["wish"] | {"reproduce": "never" if proof else "always"}
        if "failed" in config["strategy"]:
            failed = [*config["strategy"]["failed"], *map(asdict, self.night.failed_before(spec))]
            config["strategy"] = config["strategy"] | {"failed": failed}
        allowed = ("*",) if self.task.editable is None else self.task.editable
        editable = (*allowed, f"!{shelf.FOLDER}/*")  # Or a patch could tick the criteria.
        task = replace(self.task, must_pass=proof.tests if proof and proof.tests else None, editable=editable)
        tree = trees.tree_of(self.repo, commit)
        copy = copy_task(self.repo, task, tree, desk_of(self.repo, self.name) / "task" / stem(spec))
        name = f"{stem(spec)}-{fingerprint(config, tree, copy)}"
        config["budget"] = config["budget"] | {"usd": self._allowance(name)}
        try:
            result = self.conduct(config | {"task": str(copy), "out": str(self.night.folder / name)})
        finally:
            discard(copy)
        if result.stop_reason == "interrupted":
            raise KeyboardInterrupt("Type the same command again to go on.")
        run = StoredRun.at(result.folder)
        run.note(Source.of(self.config), Suite(self.config["test"]))
        return run

    def _allowance(self, name: str) -> float | None:
        """What the night's other runs have left of the cap, for the run `name`."""
        if (cap := self.settings.budget.usd) is None:
            return None
        charged = {each: ledger.charged.usd or 0.0 for each, ledger in self.night.ledgers().items()}
        own = charged.pop(name, 0.0)
        return max(cap - sum(sorted(charged.values())), own)

    def _advance(self, before: str, after: str) -> None:
        self._refuse_checkout()
        if self.repo.tip(self.name):
            self.repo.advance(self.name, before, after)
        else:
            Branch.begin(self.repo, self.name, after)

    def _refuse_checkout(self) -> None:
        if checkout := self.repo.checkout_of(self.name):
            raise EvoError(
                f"{self.name} is checked out in {checkout.top}, and evo auto changes no file of yours. "
                "Switch to another branch, and type the same again."
            )

    def _check_again(self, spec: Spec, decision: Decision) -> Decision:
        if decision.state not in GOOD or not (proof := proof_of(spec, self.branch)):
            return decision
        try:
            lacking = self._prover.lacking(proof, self.tip)
        except InputError as error:
            lacking = [str(error)]
        except EvoError as error:
            self.error = True
            return replace(decision, state="waiting", reason=f"It could not be tested again. {error}")
        if not lacking:
            return decision
        log.warning("%s: broken by a later spec.", spec.name)
        return replace(
            decision, state="broken", reason=f"It was met, and after later specs these fail: {some(lacking)}."
        )
