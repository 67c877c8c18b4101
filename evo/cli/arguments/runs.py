"""The arguments of `evo run` and `evo resume`."""

import argparse

from evo.cli.arguments.shared import Commands, add_config_dir

_RUN_EXAMPLES = """\
examples:
  evo run                                      the default task, with the offline engine (not an LLM)
  evo run task=. models=anthropic              your repository, with a paid model and a cap of $2
  evo run task=. test="pytest -q tests/unit" goal="Dates before 1970 parse" models=ollama
  evo run task=. models=claude roles.review=codex    one coding agent writes, another reviews
  evo run models=endpoint models.api_base=http://localhost:8000/v1 models.fast.name=NAME
  evo run -m seed=0,1,2 router=bandit,fixed    a sweep
  evo run -m suite=core strategy=evolve,rex    a set of tasks, and a report that compares
  evo run experiment=strategies --dry-run      a study's jobs, and the most that they can cost
  evo run --cfg job                            every key, with its value

main keys:
  task      a bundled challenge (`evo tasks list`), a task folder or a plain repository
  models    offline, openai, anthropic, gemini, ollama, local or endpoint;
            or an agent: claude, codex, gemini-cli, opencode, or one of your own
  agents    your own agents, as in +agents.NAME.kind=cli; easier in evo.yaml (`evo init`)
  roles.plan, roles.test, roles.review    who plans, writes a wish's tests, and reviews
  profile   cheap, balanced or max_quality
  budget.candidates, budget.usd, budget.tokens, budget.minutes    hard limits; null lifts one
  goal, test, start, strategy, seed, workers, window, router, review, out
  suite, experiment, sweep.jobs, sweep.usd"""


def add(commands: Commands) -> None:
    """Add the commands that search."""
    run = commands.add_parser(
        "run",
        help="evolve a patch for a task",
        description="Evolve a patch for a task.",
        epilog=_RUN_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    run.add_argument("keys", nargs="*", metavar="KEY=VALUE")
    run.add_argument("-m", "--multirun", action="store_true", help="one run for each combination of values")
    run.add_argument("--dry-run", action="store_true", help="list a sweep's jobs and their worst-case cost")
    run.add_argument("-c", "--cfg", choices=["job", "hydra", "all"], help="print the config, and run nothing")
    run.add_argument("--resolve", action="store_true", help="with --cfg, fill in the interpolations")
    add_config_dir(run)
    run.add_argument("-cn", "--config-name", metavar="NAME", default="config", help="your own primary config")
    run.set_defaults(do="evo.cli.runs:run")

    resume = commands.add_parser("resume", help="continue a stopped run, or raise its budget")
    resume.add_argument("run", metavar="RUN", help="the run's folder")
    resume.add_argument("keys", nargs="*", default=[], metavar="budget.KEY=VALUE")
    resume.set_defaults(do="evo.cli.runs:resume")

    conform = commands.add_parser(
        "conform",
        help="check that a strategy obeys budgets, resumes and repeats itself",
        description="Put a strategy through the conformance checks, on a toy task and at no cost.",
    )
    conform.add_argument("keys", nargs="*", metavar="KEY=VALUE", help="such as strategy=mine.Greedy")
    add_config_dir(conform)
    conform.set_defaults(do="evo.cli.conform:conform")
