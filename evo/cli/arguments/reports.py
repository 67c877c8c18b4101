"""The arguments of `evo report` and `evo compare`."""

import argparse


def add(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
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
        help="two runs or two sweeps, side by side",
        description="Match the runs of A and B by setting, task and seed, and say what differs.",
    )
    for name in "ab":
        compare.add_argument(name, metavar=name.upper(), help="a run's folder, or a folder of runs")
    compare.add_argument("--json", action="store_true", help="print all of it as JSON")
    compare.set_defaults(do="evo.cli.reports:compare")
