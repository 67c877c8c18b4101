from pathlib import Path

import pytest

from evo.cli import main
from evo.core.errors import InputError
from evo.experiment.composer import Composer
from evo.experiment.overrides import from_command_line, from_python
from evo.experiment.plan import identifying
from evo.sweeps import Sweep, shares
from evo.sweeps.grid import Grid
from evo.sweeps.jobs import plan_jobs
from tests.tasks import SHOP, task_folder, write


def composer(*keys, config_dir=None):
    return Composer([from_command_line(each, sweep=True) for each in keys], config_dir)


def points(*keys, **options):
    return [each.config for each in Grid(composer(*keys, **options)).points()]


def test_each_seed_and_task_gets_all_settings_before_the_next():
    configs = points("seed=0,1", "window=1,2", "task=a,b")
    order = [(each["seed"], each["task"], each["window"]) for each in configs]
    assert order == [(seed, task, window) for seed in (0, 1) for task in "ab" for window in (1, 2)]


def test_a_job_has_the_config_that_the_same_keys_give_a_single_run():
    shared = ["strategy=rex", "goal=a, b ${c}", "+prompts.note=${seed}"]
    assert points("seed=3,4", "task=x,y", *shared)[3] == composer("seed=4", "task=y", *shared).single()


def test_a_key_of_a_swept_preset_can_be_set():
    configs = points("models=openai,anthropic", "models.fast.max_tokens=7")
    assert [each["models"]["fast"]["max_tokens"] for each in configs] == [7, 7]


def test_python_lists_and_ranges_are_swept():
    keys = {"seed": range(2), "strategy": {"measures": [["size"], ["size", "files"]]}, "task": ["a,b"]}
    configs = [each.config for each in Grid(Composer(list(from_python(keys, sweep=True)))).points()]
    assert [(each["task"], each["strategy"]["measures"]) for each in configs] == 2 * [
        ("a,b", ["size"]),
        ("a,b", ["size", "files"]),
    ]


def test_a_suite_is_a_folder_of_tasks_or_bundled_names(tmp_path):
    folders = [str(task_folder(tmp_path / "x,y" / name)) for name in ("a,1", "b")]
    assert [each["task"] for each in points(f"suite={tmp_path / 'x,y'}")] == folders
    assert len(points("suite=python-bug-fix,python-multi-fault,python-bug-fix")) == 2


def test_typed_keys_replace_an_experiments_own(tmp_path):
    text = """# @package _global_
suite: all
sweep:
  variants: ["", "window=2 strategy.greed=0,1"]
hydra:
  sweeper:
    params: {seed: range(3), router: "fixed,escalate"}
"""
    write(tmp_path, {"experiment/mine.yaml": text})
    configs = points("experiment=mine", "task=a", "seed=7", "router=fixed", config_dir=tmp_path)
    assert {(each["task"], each["seed"]) for each in configs} == {("a", 7)}
    assert [(each["window"], each["strategy"]["greed"]) for each in configs] == [(8, 1), (2, 0), (2, 1)]


def test_the_folder_stays_when_values_are_added_and_changes_with_a_fixed_key():
    def root(*keys):
        return Grid(composer(*keys)).root()

    usual = root("strategy=evolve,rex", "seed=0")
    assert usual == root("strategy=evolve,rex,refine", "seed=0,1", "suite=all", "workers=1", "sweep.usd=3")
    assert usual != root("strategy=evolve,rex", "window=2")
    assert usual.parent == Path.cwd() / "runs"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("suite=al", "Did you mean 'all'"),
        ("suite=all task=python-bug-fix", "task and suite are both given"),
        ("seed=range(0)", "has no values"),
        ("seed=interval(0,1)", "has no list of values"),
        ("seed=range(1000000000)", "limit of 50,000 jobs"),
        ("sweep.jobs=1,2", "sweep.jobs has several values"),
        ("experiment=strategies,cascade", "experiment has several values"),
        ("sandbox=auto,none", "sandbox changes no result"),
        ("sweep.jobs=0", "sweep.jobs cannot be 0"),
        ("sweep.ud=1", "Did you mean 'sweep.usd'"),
        ("sweep.variants=['seed=1']", "cannot set seed"),
        ("window=1,0", "window cannot be 0"),
        ("strategy=evolve,rex strategy.islands=2", "strategy.islands is not a known key"),
        ("models=offline,openai", "OPENAI_API_KEY"),
    ],
)
def test_a_wrong_key_refuses_the_sweep_before_anything_is_written(keys, message, capsys):
    assert main(["run", "-m", *keys.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# @package _global_\nhydra: {sweeper: {params: {sweep.usd: 1}}}", "sweep.usd has no effect"),
        ("# @package _global_\nsuite: all\nhydra: {sweeper: {params: {task: a}}}", "both given"),
        ("suite: all", "must be `# @package _global_`"),
    ],
)
def test_an_experiment_file_whose_keys_would_be_lost_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        points("experiment=mine", config_dir=write(tmp_path, {"experiment/mine.yaml": text}))


def test_a_folder_with_other_files_is_not_taken(tmp_path):
    with pytest.raises(InputError, match="holds other files"):
        Sweep(composer(f"out={write(tmp_path, SHOP)}"))


def test_jobs_share_the_cores_and_each_rate_limit(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    keys = ["task=python-bug-fix", "models=ollama", "models.fast.requests_per_minute=60", "seed=0,1,2"]
    agent = "+agents.c={kind:model,provider:ollama,name:c,concurrency:6}", "roles.plan=c"
    jobs = Sweep(composer(*keys, *agent, "models.fast.pool=[{name:b,concurrency:8}]")).jobs
    lanes = shares.lane_count(jobs, None)
    config = shares.with_share(jobs[0], lanes).config
    fast = config["models"]["fast"]
    assert (lanes * config["workers"], lanes * fast["requests_per_minute"]) == (shares.cpu_count(), 60)
    assert (lanes * fast["pool"][0]["concurrency"], lanes * config["agents"]["c"]["concurrency"]) == (8, 6)
    assert identifying(config) == identifying(jobs[0].config)
    assert shares.lane_count(Sweep(composer(*keys, "workers=2")).jobs, None) == 1


def test_a_job_whose_start_cannot_be_read_keeps_its_setting():
    write(Path("shop"), SHOP)
    grids = Grid(composer("task=shop")), Grid(composer("task=shop", "start=missing.patch"))
    plain, failed = (plan_jobs(list(grid.points()), Path("out"))[0].job for grid in grids)
    assert failed.error
    assert failed.identity["prompts.templates"] == plain.identity["prompts.templates"]
    assert failed.identity["task.start"] != plain.identity["task.start"]
