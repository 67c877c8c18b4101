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
