"""Toy runs of a strategy as its config file sets it up."""

from evo.conformance import toy
from evo.conformance.toy import Puppet
from evo.experiment.composer import Composer
from evo.experiment.settings import Settings
from evo.runtime import Budget


def configured(name, *keys):
    return Settings.of(Composer([f"strategy={name}", "models=scripted", *keys]).single()).strategy


def play(folder, strategy, say, budget=None, **parts):
    """`say` gives the reply to each `Asked`. Returns the `Played`, and the requests that were answered."""
    agent = Puppet(say)
    return toy.play(folder, strategy, agent, budget or Budget(candidates=40), **parts), agent.asked


def in_turn(*replies):
    """A model whose nth proposal is the nth of `replies`. After those it has nothing to say."""
    return lambda asked: dict(enumerate(replies)).get(int(asked.place.partition("/")[2]), "No edit.")


def all_on_but(names):
    """The toy's file, with only the switches `names` left to set."""
    return {"m.py": "".join(f"{name} = {int(name not in names)}\n\n\n" for name in toy.SWITCHES)}
