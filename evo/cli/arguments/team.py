"""The arguments of `evo team`."""

import argparse

_VERBS = {
    "add": "make a team, or give it more repositories and keys",
    "remove": "take repositories or keys from a team",
    "start": "set a team to work in the background, and print the address of its page",
    "stop": "rest a team; its jobs go on at the next start",
    "wish": "give a team a job",
    "status": "show the jobs and open questions of a team, or of all",
    "list": "name the teams",
}


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add them."""
    about = "keep named teams at work in the background"
    team = commands.add_parser("team", help=about, description=f"{about.capitalize()}.")
    verbs, parsers = team.add_subparsers(metavar="VERB", required=True), {}
    for verb, purpose in _VERBS.items():
        parsers[verb] = parser = verbs.add_parser(verb, help=purpose, description=f"{purpose.capitalize()}.")
        parser.set_defaults(do=f"evo.cli.team:{'list_teams' if verb == 'list' else verb}")
        if verb != "list":
            parser.add_argument("name", nargs="?" if verb == "status" else None, metavar="NAME")
    for verb in ("add", "start"):
        more = "repositories, by default this one; and keys of `evo run` for each job"
        parsers[verb].add_argument("keys", nargs="*", default=[], metavar="REPO|KEY=VALUE", help=more)
    parsers["remove"].add_argument("keys", nargs="+", metavar="REPO|KEY")
    parsers["start"].add_argument("--port", type=int, default=0, metavar="N", help="by default any free one")
    parsers["wish"].add_argument("text", metavar="TEXT", help='with "", it is to make the failing tests pass')
    parsers["wish"].add_argument("--repo", help="by default the team's only one, or this one")
