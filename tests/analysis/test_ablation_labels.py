from evo.analysis.labels import name_settings


def names(*changes):
    base = {"task": "t", "strategy": "evolve", "models": "m", "window": 8, "strategy.islands": 1}
    return [short for _, short in name_settings([base | each for each in changes])]


def test_an_ablation_is_labelled_by_what_each_setting_changes_and_a_grid_in_full():
    ablation = [{}, {"window": 2}, {"strategy.islands": 4}]
    assert names(*ablation) == ["evolve", "evolve, window=2", "evolve, islands=4"]
    assert names(*ablation, {"window": 2, "strategy.islands": 4})[1] == "evolve, window=2, islands=1"
