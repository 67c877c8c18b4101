import sys

import pytest

from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.experiment.settings import Settings


def test_without_ray_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)

    with pytest.raises(InputError, match=r'pip install ".\[ray\]"'):
        Settings.of(Composer(["executor=ray"]).single())


@pytest.mark.parametrize(("keys", "workers"), [(["window=40"], 40), (["window=40", "workers=3"], 3)])
def test_on_a_cluster_the_workers_follow_the_window_and_not_this_machine(keys, workers):
    assert Composer(["executor=ray", *keys]).single()["workers"] == workers
