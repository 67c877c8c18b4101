"""Real runs, without the plots that take most of a short one's time."""

from evo.branches.planning import config_of
from evo.experiment.conduct import conduct


def run_without_plots(*keys, **more):
    return conduct(config_of(keys, **more), plots=False)[0]
