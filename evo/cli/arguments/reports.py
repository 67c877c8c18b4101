"""The arguments of `evo report`, `evo compare`, `evo stats` and `evo history`."""

from evo.cli.arguments.shared import Commands


def add(commands: Commands) -> None:
    """Add the commands that sum runs up."""
    report = commands.add_parser(
        "report",
        help="statistics, tables and figures for a run or a folder of runs",
        description="Write report.md, report.html and the folder report (CSV, LaTeX, figures) into PATH.",
    )
    report.add_argument("path", metavar="PATH", help="a run's folder, or a folder of runs")
    report.add_argument("--json", action="store_true", help="print the statistics as JSON")
    report.add_argument("--baseline", metavar="SETTING", help="compare the others with this one alone")
    report.add_argument("--cost", metavar="UNIT", help="usd, tokens, model_calls, seconds or candidates")
    report.add_argument("--figures", metavar="pdf,svg", default="png", help="formats to save besides PNG")
    report.add_argument("--predictions", action="store_true", help="write the patches for SWE-bench too")
    report.add_argument("--out", metavar="DIR", help="write into this folder instead")
    report.set_defaults(do="evo.cli.reports:report")

    compare = commands.add_parser(
        "compare",
        help="two runs, two sweeps or two debates, side by side",
        description="Match the runs of A and B by setting, task and seed, and say what differs.",
    )
    for name in "ab":
        compare.add_argument(name, metavar=name.upper(), help="a run's folder, or a folder of runs")
    compare.add_argument("--json", action="store_true", help="print all of it as JSON")
    compare.add_argument(
        "--debates", action="store_true", help="compare the debates of two runs, word by word"
    )
    compare.add_argument("--save", metavar="FILE", help="save that as FILE.md or FILE.html")
    compare.set_defaults(do="evo.cli.reports:compare")

    stats = commands.add_parser(
        "stats",
        help="leaderboards of planners, executors and reviewers",
        description="Rank the agents of past runs, by the lower limit of their score's 95% interval.",
    )
    history = commands.add_parser("history", help="list past runs", description="List runs, newest first.")
    for name, command in {"stats": stats, "history": history}.items():
        command.add_argument("path", metavar="PATH", nargs="?", default="runs", help="default: runs")
        command.add_argument("--json", action="store_true", help="print all of it as JSON")
        command.set_defaults(do=f"evo.cli.leaderboards:{name}")
    for name in ("task", "goal", "strategy", "models"):
        history.add_argument(f"--{name}", metavar="TEXT", help=f"only runs with TEXT in their {name}")
    outcomes = "solved, refuted, unsolved, planned, failed, running, unfinished or 'not started'"
    history.add_argument("--outcome", help=outcomes)
    history.add_argument("--limit", metavar="N", type=int, help="the newest N; default: 20, with --json all")
