"""A simulated model for the bundled Python challenges, so that `experiments/methods.yaml` needs no key.

It knows their fixes and ignores every plan and review. So it shows what each method's talk and structure
cost, and nothing of what they gain a real model.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

from benchmarks.ablations.tasks import BLOCK, OUTPUT_PRICE, REPLY_TOKENS
from benchmarks.simulated import Edit
from evo.core.model import Reply, Request, Usage
from evo.repo import bundled_tasks

_EXCERPT = re.compile(r"^(\S+\.py)(?: \(lines .*\))?\n```\n(.*?)^```", re.MULTILINE | re.DOTALL)
_RETURN = re.compile(r"^ +return [^\n]*[\w)\]\"]$", re.MULTILINE)
_CHANGE = re.compile(r"(^ .*\n)?((?:^[-+].*\n)+)", re.MULTILINE)


@cache
def fixes() -> tuple[Edit, ...]:
    """Each run of changed lines in a known fix. One that only adds lines is anchored on the line before."""
    patches = (task / "solution.patch" for name, task in bundled_tasks().items() if name.startswith("python"))
    return tuple(fix for patch in patches for fix in _fixes(patch.read_text("utf-8")))


def _fixes(patch: str) -> Iterator[Edit]:
    for part in patch.split("diff --git ")[1:]:
        path, hunks = part.split()[1].removeprefix("b/"), part.partition("\n@@")[2]
        for before, changed in _CHANGE.findall(hunks):
            lines = changed.splitlines()
            lines = lines if any(line[0] == "-" for line in lines) else [before.rstrip("\n"), *lines]
            old, new = ("\n".join(line[1:] for line in lines if line[:1] != sign) for sign in "+-")
            yield Edit(path, old, new)


@dataclass(frozen=True)
class Simulated:
    """With the chance `skill` an edit makes one known fix to the code that is shown. Else it is useless."""

    name: str = "simulated model"
    skill: float = 0.25
    price: float = 4.0
    """USD per million input tokens."""

    def check(self) -> None:
        """It needs nothing."""

    def worst_case(self, request: Request) -> Usage:
        """Also the bill, since all replies count as equally long."""
        tokens = sum(len(message.content) for message in request.messages) // 4
        return Usage(tokens, REPLY_TOKENS, self.price * (tokens + OUTPUT_PRICE * REPLY_TOKENS) / 1e6)

    async def complete(self, request: Request) -> Reply:
        """An edit, random ratings, an approval, or a list of the failing tests, as the prompt asks."""
        prompt, rng = "\n".join(message.content for message in request.messages), Random(request.seed)
        if "SEARCH/REPLACE blocks" in request.messages[0].content:
            text = self._edit(_EXCERPT.findall(prompt), rng)
        elif criteria := re.findall(r"^(\w+): <1 to 5>", prompt, re.MULTILINE):
            text = "\n".join(f"{name}: {rng.randint(3, 5)}" for name in criteria)
        elif "Verdict: <" in prompt:
            text = "Verdict: approve"
        else:
            form = "## T{}: Mend {}\nNeeds: none" if "Needs: none" in prompt else "{}. Mend {}."
            tests = list(dict.fromkeys(re.findall(r"\S+\.py::\w+", prompt)))
            chosen = rng.sample(tests, min(len(tests), 3))
            text = "\n".join(form.format(*each) for each in enumerate(chosen, 1))
        return Reply(text, self.worst_case(request))

    def _edit(self, shown: list[tuple[str, str]], rng: Random) -> str:
        found = [fix for fix in fixes() for path, code in shown if path == fix.path and _is_due(fix, code)]
        if found and rng.random() < self.skill:
            return BLOCK.format(edit=rng.choice(found))
        sound = [
            Edit(path, line, line.replace("return", f"_ = {rng.getrandbits(30)}; return", 1))
            for path, code in shown
            for line in _RETURN.findall(code)
            if not any(line in fix.old or line in fix.new for fix in fixes())
        ]
        return BLOCK.format(edit=rng.choice(sound)) if sound else "No edit."


def _is_due(fix: Edit, code: str) -> bool:
    return f"\n{fix.old}\n" in f"\n{code}" and not (fix.old in fix.new and fix.new in code)
