"""The arguments of `evo init` and `evo doctor`."""

from evo.cli.arguments.shared import Commands, add_config_dir


def add(commands: Commands) -> None:
    """Add the commands that set a project up."""
    init = commands.add_parser(
        "init",
        help="find your agents, keys and tests, and write evo.yaml",
        description="Write evo.yaml here. A paid model is chosen only if you name it: evo init models=claude",
    )
    init.add_argument("keys", nargs="*", metavar="KEY=VALUE", help="keys of `evo run` to write into the file")
    init.add_argument("--user", action="store_true", help="write the file that holds for all your projects")
    init.add_argument("--force", action="store_true", help="replace a file that is there")
    init.add_argument(
        "--trust", action="store_true", help="accept the evo.yaml and .env that came with the repository"
    )
    init.set_defaults(do="evo.cli.project:init")

    doctor = commands.add_parser(
        "doctor",
        help="check the configuration, and say what works",
        description="Check all that a run with these keys needs. It runs the tests, and calls no model.",
    )
    doctor.add_argument("keys", nargs="*", metavar="KEY=VALUE", help="keys of `evo run`")
    doctor.add_argument("--json", action="store_true", help="print the checks as JSON")
    add_config_dir(doctor)
    doctor.set_defaults(do="evo.cli.project:doctor")
