"""A run on the shop task that takes a few windows, and has something to review and to minimise."""

from random import Random

import evo
from evo.journal.records import Call, Proposed
from tests.tasks import FIX_CART, FIX_TAX, block, endpoint, prompt, records

HIDDEN = {
    "tests/test_more.py": "from shop.cart import total\n\ndef test_one():\n    assert total([4]) == 4\n"
}
SHAPE = ["window=4", "review=panel", "stop=budget", "budget.candidates=12"]
SHAPE += ["models.fast.max_tokens=300", "models.strong.max_tokens=300"]


def is_review(request):
    return "completeness" in prompt(request)


def useless(request):
    return block("shop/cart.py", "    return amount", f"    return amount - {request['seed']}")


def fitful(request):
    """The same reply to the same request: now and then a fix, with a needless hunk beside it."""
    rng = Random(request["seed"])
    if is_review(request):
        return f"correctness: {rng.randint(1, 5)}"
    needless = block(f"shop/extra_{request['seed']}.py", "", "NEEDLESS = 1")
    fixes = [fix + needless for fix in (FIX_CART, FIX_TAX, FIX_CART + FIX_TAX, "")]
    return rng.choice([*fixes, *fixes, useless(request), "No idea."])


def keys(server, task, out, *more):
    """Later keys take the place of earlier ones."""
    given = [*endpoint(server), *SHAPE, f"task={task}", f"out={out}", *more]
    return list({each.partition("=")[0]: each for each in given}.values())


def run(server, task, out, *more):
    return evo.run(*keys(server, task, out, *more))


def course(result):
    """All of a run that must not depend on how it went."""
    return {
        "verdict": (result.stop_reason, result.solved, result.hidden_passed, result.best),
        "patch": result.patch,
        "proposals": records(result.folder, Proposed),
        "bill": (result.spent.model_calls, result.spent.tokens, result.spent.usd),
        "requests": {call.request for call in records(result.folder, Call)},
    }


def seeds(requests):
    """A seed stands for its step."""
    return sorted(request["seed"] for request in requests)
