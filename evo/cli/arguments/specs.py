"""The arguments of `evo spec` and `evo auto`."""

from evo.cli.arguments.shared import Commands


def add(commands: Commands) -> None:
    """Add them."""
    spec = commands.add_parser(
        "spec",
        help="write specs/NAME.md in an interview, or check the specs",
        description="Interview you about an idea, and write specs/NAME.md. `lint` checks specs.",
        usage="evo spec [IDEA] [KEY=VALUE ...] [options]\n       evo spec lint [PATH ...]",
    )
    spec.set_defaults(do="evo.cli.specs:spec")
    spec.add_argument("keys", nargs="*", metavar="[IDEA] KEY=VALUE", help="the keys are those of evo run")
    spec.add_argument("--name", help="call the file specs/NAME.md; default: after its title")
    spec.add_argument(
        "--questions", type=int, default=5, metavar="N", help="ask at most so many (default: 5)"
    )
    spec.add_argument("--council", action="store_true", help="have four views stress the idea")

    auto = commands.add_parser(
        "auto",
        help="work through the specs unattended, on one branch",
        description="Work through specs/ on one branch, and write a morning report. It never pushes.",
    )
    auto.set_defaults(do="evo.cli.specs:auto")
    auto.add_argument(
        "keys", nargs="*", metavar="KEY=VALUE", help="as for evo run, but budget.usd caps all specs together"
    )
    auto.add_argument("--name", default="auto", help="call the branch evo/NAME (default: auto)")
