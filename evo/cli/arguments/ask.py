"""The arguments of `evo ask`."""

import argparse

from evo.cli.arguments.shared import Commands, add_config_dir

_EXAMPLES = """\
examples:
  evo ask "Should a small team use a monorepo?" models=anthropic
  evo ask "Tabs or spaces?" models=ollama strategy.style=critique strategy.rounds=4 --save tabs.md
  evo ask "Why is the import slow?" task=. models=anthropic     with the code of your repository

main keys:
  models, roles.plan (the members' agents), roles.judge (the chairman), budget.usd, budget.tokens, seed
  strategy.members, strategy.rounds, strategy.style (standard, critique or consensus)"""


def add(commands: Commands) -> None:
    """Add the command that debates."""
    ask = commands.add_parser(
        "ask",
        help="have a council of models debate a question",
        description="Have a council debate a question. It sees no code unless you name a task.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    ask.add_argument("question", metavar="QUESTION")
    ask.add_argument("keys", nargs="*", default=[], metavar="KEY=VALUE")
    ask.add_argument("--save", metavar="FILE", help="also save the transcript as FILE.md or FILE.json")
    ask.add_argument("--json", action="store_true", help="print it as JSON at the end, and nothing else")
    add_config_dir(ask)
    ask.set_defaults(do="evo.cli.ask:ask")
