import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from evo.cli import main
from evo.cli.arguments import make_parser
from evo.repo import bundled_tasks
from tests.standin import Response, StandIn
from tests.tasks import (
    FIX_CART,
    FIX_TAX,
    SHOP,
    command,
    endpoint,
    evo_command,
    prompt,
    task_folder,
    write,
)


@pytest.fixture
def shop(tmp_path):
    return write(tmp_path / "shop", SHOP)


def test_a_piped_run_prints_plain_lines_and_a_command_that_applies_the_patch(shop, capfd):
    assert main(["run", f"task={shop}", "tracking=none", "out=run"]) == 0
    printed, errors = capfd.readouterr()
    assert not errors
    assert "\x1b" not in printed
    assert re.search(r"generation +0 +tests 1/3 +cells +1 +candidates +0/2000", printed)
    assert "not an LLM" in printed
    assert "Solved: 3 of 3 tests pass." in printed
    assert {"config.yaml", "journal.jsonl", "report.md", "best.patch", "result.json"} < set(os.listdir("run"))  # noqa: PTH208

    result = json.loads(Path("run/result.json").read_text())
    assert (result["format"], result["task"], result["strategy"]) == (1, "shop", "evolve")
    assert (result["stop_reason"], result["solved"], result["hidden_passed"]) == ("solved", True, None)
    assert {"candidates", "model_calls", "evaluations", "tokens", "usd", "seconds"} < result["spent"].keys()

    assert (shop / "shop/cart.py").read_text() == SHOP["shop/cart.py"]
    subprocess.run(re.search(r"To apply the patch:\n(.*)", printed)[1], shell=True, check=True)
    assert (shop / "shop/cart.py").read_text() != SHOP["shop/cart.py"]


def test_a_terminal_gets_the_live_panel_and_a_coloured_diff(shop):
    ours, theirs = pty.openpty()
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen(command("run", f"task={shop}", "tracking=none"), stdout=theirs, env=env) as process:
        os.close(theirs)
        screen = b""
        try:
            while chunk := os.read(ours, 65536):
                screen += chunk
        except OSError:  # Linux ends a terminal's output with EIO.
            pass
    os.close(ours)
    assert process.returncode == 0
    for text in (b"best tests passed", b"cells filled", b"spent", b"time left", b"\x1b[32m+", b"\x1b[31m-"):
        assert text in screen


def test_a_run_without_a_fix_is_a_result_unless_ci_is_set(shop, capsys):
    keys = ["run", f"task={shop}", "tracking=none", "budget.candidates=0", "out=run"]
    assert main(keys) == 0
    assert "evo resume run budget.candidates=" in capsys.readouterr().out
    assert main([*keys, "ci=true"]) == 1
    assert main(["resume", "run", "budget.candidates=200"]) == 0
    assert "Solved" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("models=openai", "OPENAI_API_KEY"),
        ("models=anthropic", "ANTHROPIC_API_KEY"),
        ("models=gemini", "GEMINI_API_KEY"),
        ("task=python-bugfix", "Did you mean 'python-bug-fix'"),
        ("sed=1", "sed is not a known key. Did you mean 'seed'"),
        ("budget.candidate=1", "Did you mean 'budget.candidates'"),
        ("+budget.dollars=1", "budget.dollars is not a known key"),
        ("models=opnai", "Did you mean 'openai'"),
        ("stop=solve", "Did you mean 'solved'"),
        ("window=0", "window cannot be 0"),
        ("budget.usd=-1", "budget.usd cannot be -1"),
        ("budget.minutes=nan", "budget.minutes cannot be nan"),
        ("strategy.greed=2", "strategy.greed cannot be 2"),
        ("strategy.measures=[tets]", "Did you mean 'tests'"),
        ("strategy.operators=[crossover]", "must hold 'edit'"),
        ("strategy._target_=no.Such", "strategy._target_ must name a class"),
        ("cascade.tests=null", "cascade.tests cannot be left out"),
        ("cascade.lint=false", "as in cascade.lint.KEY=VALUE"),
        ("cascade.types.enabled=off", "Write true or false"),
        ("seed=1,2", "Add -m"),
        ("python-bug-fix", "task=python-bug-fix"),
        ("review=panel", "needs a language model"),
        ("models.fast.name=x", "such as models=endpoint"),
        ("models=endpoint", "models.fast.name has no value"),
        ("models=endpoint models.fast.name=x", "models.api_base"),
        ("models=endpoint models.fast.name=x models.api_base=http://127.0.0.1:1 budget.usd=1", "price of x"),
        ("start=~nobody-at-all/a.patch", "there is no file"),
        ("test=no-such-program", "no-such-program"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing_behind(keys, message, capsys):
    assert main(["run", *keys.split()]) == 2
    output = capsys.readouterr()
    assert message in output.err
    assert output.err.count("evo: ") == 1
    assert not output.out
    assert not [path for path in Path().rglob("*") if path.is_file()]


def test_tests_that_cannot_run_are_refused_before_any_call(tmp_path, capsys):
    task = task_folder(tmp_path, SHOP | {"tests/conftest.py": "import absent_library\n"})
    with StandIn(lambda _: FIX_CART) as server:
        assert main(["run", f"task={task}", *endpoint(server)]) == 2
    assert "absent_library" in capsys.readouterr().err
    assert not server.requests


def test_task_goal_test_out_and_what_a_model_wrote_are_plain_text(tmp_path, capsys):
    fix = FIX_CART.replace("+= price", "+= price  # \x1b]0;title\x07 [red]")
    odd = "a [b], 'c' \"d\" ${e} é=(f)"
    repo = write(tmp_path / odd, SHOP)
    goal = f"{odd} \\${{g}} {{{{ h }}}} ???\\"
    with StandIn(lambda _: fix + FIX_TAX) as server:
        keys = [f"task={repo}", f"goal={goal}", "test=pytest -q -k 'total or tax'", f"out={odd}"]
        assert main(["run", *keys, *endpoint(server), "window=1"]) == 0
        assert main(["resume", odd]) == 0
    assert goal in prompt(server.requests[0])
    assert yaml.safe_load(Path(odd, "config.yaml").read_text())["goal"] == goal
    assert json.loads(Path(odd, "result.json").read_text())["best"]["tests_total"] == 2
    output = capsys.readouterr().out
    assert ("[red]" in output, "\x1b" in output) == (True, False)


def test_own_config_files_are_found_and_one_that_is_shadowed_is_named(tmp_path, capsys):
    router = "_target_: evo.routing.Fixed\r\nstrong_share: 0.75\r\n"
    write(tmp_path, {"router/mine.yaml": "\ufeff" + router, "router/fixed.yaml": router})
    assert main(["run", "router=mine", "--config-dir", str(tmp_path), "--cfg", "job", "seed=7"]) == 0
    output = capsys.readouterr()
    config = yaml.safe_load(output.out)
    assert (config["router"]["strong_share"], config["seed"]) == (0.75, 7)
    assert "fixed.yaml is ignored" in output.err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("mine.yaml", "budget:\n\tusd: 1\n", "line 2"),
        ("mine.yaml", b"# caf\xe9\n", "UTF-8"),
        ("mine.yaml", "---\n# @package _global_\nseed: 3\n", "first line"),
        ("mine.yaml", "\ufeff# @package _global_\nseed: 3\n", "byte-order mark"),
        ("mine.yml", "seed: 3\n", "end in .yaml"),
    ],
)
def test_a_config_file_that_hydra_would_misread_is_named(tmp_path, capsys, name, content, message):
    write(tmp_path, {f"experiment/{name}": content})
    assert main(["run", "--config-dir", str(tmp_path), "experiment=mine"]) == 2
    said = capsys.readouterr().err
    assert name in said
    assert message in said


def test_a_run_outlives_its_reader_in_any_locale_and_leaves_git_nothing_new(shop):
    subprocess.run(["git", "init", "-q"], cwd=shop, check=True)
    subprocess.run(["git", "add", "."], cwd=shop, check=True)
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": os.environ | env}
    with subprocess.Popen(command("run", "task=.", "out=é"), cwd=shop, **options) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert json.loads((shop / "é/result.json").read_text())["solved"]
    assert "Solved" in evo_command("resume", "é", cwd=shop, env=env).stdout
    assert subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=shop) == b""


def test_skipped_tests_refused_edits_and_missing_usage_are_all_told(shop, capsys):
    write(shop, {"tests/test_later.py": "import pytest\n@pytest.mark.skip\ndef test_later(): pass\n"})
    with StandIn(lambda _: Response(text="No idea.", usage={})) as server:
        assert main(["run", f"task={shop}", *endpoint(server), "budget.candidates=3", "out=run"]) == 0
    output = capsys.readouterr()
    assert "Not counted: 1 skipped test" in output.out
    assert "3 of 3 edits were refused" in output.out
    assert output.err.count("reports no usage") == len({request["model"] for request in server.requests})
    spent = json.loads(Path("run/result.json").read_text())["spent"]
    assert (spent["model_calls"], spent["tokens"], spent["usd"]) == (3, 0, 0)
    assert spent["unconfirmed_usd"] > 0


def test_an_error_sent_with_status_200_is_quoted(shop, capsys):
    with StandIn(lambda _: Response(body={"error": "Unexpected endpoint"})) as server:
        assert main(["run", f"task={shop}", *endpoint(server), "retry.times=0"]) == 1
    assert "Unexpected endpoint" in capsys.readouterr().err


def test_an_error_message_cannot_control_the_terminal(capsys):
    assert main(["run", "task=\x1b[2J"]) == 2
    assert "\x1b" not in capsys.readouterr().err


def test_help_loads_no_heavy_library():
    done = evo_command("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "evolve a patch" in done.stdout
    assert not re.search(r"\| +(hydra|litellm|mlflow|pandas|pydantic|rich)$", done.stderr, re.MULTILINE)


def test_help_lists_every_command_once_and_the_researchers_first(capsys):
    with pytest.raises(SystemExit):
        main(["no-such-command"])
    known = re.findall(r"\w+", capsys.readouterr().err.partition("choose from")[2])
    listed = re.findall(r"^  (\w+) ", make_parser().format_help(), re.MULTILINE)
    assert listed[:6] == ["run", "resume", "report", "compare", "ui", "tasks"]
    assert sorted(listed) == sorted(known)


def test_tasks_list_names_the_challenges(capsys):
    assert main(["tasks", "list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(bundled_tasks())
