import json
import subprocess

import pytest

import evo
from evo import journal
from evo.cli.main import main
from evo.core.errors import InputError
from evo.journal.records import Call, Grade, Planned, Rating
from tests.tasks import block, records, task_folder, write

APP = {
    "app.py": 'def route(path):\n    if path == "/":\n        return 200\n    return 404\n',
    "tests/test_app.py": (
        "from app import route\n\n\n"
        'def test_home():\n    assert route("/") == 200\n\n\n'
        'def test_missing():\n    assert route("/nothing") == 404\n'
    ),
}
WISH = "Add a /health endpoint"
HEALTH = block("app.py", '    if path == "/":', '    if path in ("/", "/health"):')
LONGER = block("app.py", "    return 404", '    if path == "/health":\n        return 200\n    return 404')
ALWAYS = block("app.py", "    return 404", "    return 200")
GOOD, BAD = (f"correctness: {n}\ncompleteness: {n}\nrisk: {n}\nquality: {n}" for n in (5, 1))


def written(*checks):
    cases = (f"def test_{index}():\n    assert {check}\n" for index, check in enumerate(checks))
    return "Here:\n```python\nfrom app import route\n\n\n" + "\n\n".join(cases) + "```\n"


FAILS = written('route("/health") == 200')
CHECK = FAILS.split("```")[1].removeprefix("python")


def run(task, *keys, goal=WISH, candidates=2, **replies):
    models = {"fast": {"_target_": "evo.agents.ScriptedAgent", "replies": replies}, "strong": {"name": None}}
    write(task.parent / "conf/models", {"fixed.yaml": json.dumps(models)})
    keys = "models=fixed", "tracking=none", f"budget.candidates={candidates}", "window=2", *keys
    return evo.run(*keys, task=task, goal=goal, config_dir=str(task.parent / "conf"))


def prompts(result, place):
    entries = (each for each in journal.read(result.folder, Call) if each.place.startswith(place))
    return ["\n".join(message.content for message in each.parse(Call).request.messages) for each in entries]


@pytest.fixture
def app(tmp_path):
    return write(tmp_path / "app", APP)


def test_model_written_tests_guide_a_wish_and_reviewers_decide_on_criteria_from_the_goal(app):
    result = run(
        app,
        "test=pytest tests/test_app.py",
        reproduce=[written("nowhere()"), written('route("/") == 200'), FAILS],
        propose=[HEALTH, LONGER],
        criteria="- /health answers 200.",
        review=[BAD + "\ngoal_a: 1", GOOD + "\ngoal_a: 5"],
    )
    assert (result.solved, result.written_tests, result.confidence) == (True, ("tests/test_wish.py",), 1.0)
    assert "model-written" in result.verdict
    assert '+    if path == "/health":' in result.patch
    assert "test_wish" not in result.patch
    assert [each.confidence for each in result.finalists] == [1.0, 0.0]
    _, second, third = prompts(result, "reproduce")
    assert "Undefined name `nowhere`" in second
    assert "None of them fails" in third
    assert 'route("/health") == 200' in prompts(result, "propose")[0]
    assert "goal_a stands for: /health answers 200." in prompts(result, "review")[0]
    for patch in ("tests.patch", f"finalists/{result.finalists[1].id}.patch"):
        subprocess.run(["git", "apply", result.folder / patch], cwd=app, check=True)
    assert '"/", "/health"' in (app / "app.py").read_text()
    assert (app / "tests/test_wish.py").exists()


def test_passing_model_written_tests_never_makes_up_for_breaking_an_old_one(app):
    many = written(*(f'route("/health{"/" * n}") == 200' for n in range(5)))
    result = run(app, candidates=1, reproduce=many, propose=ALWAYS)
    assert (result.solved, result.patch, result.stop_reason) == (False, "", "candidates")


def test_a_wish_whose_tests_all_pass_already_is_not_solved_even_by_a_harmless_start(app, tmp_path):
    patch = write(tmp_path, {"p.diff": "--- /dev/null\n+++ b/notes.py\n@@ -0,0 +1 @@\n+A = 1\n"}) / "p.diff"
    result = run(
        app, "wish.attempts=1", f"start={patch}", reproduce=written('route("/") == 200'), propose=HEALTH
    )
    assert (result.solved, result.stop_reason, result.spent.candidates) == (False, "exhausted", 0)
    assert "no test shows the goal" in result.verdict


def test_a_wish_with_no_model_is_refused_with_the_reason(app):
    with pytest.raises(InputError, match="the offline engine cannot read it"):
        evo.run(task=app, goal=WISH, tracking="none")


def test_on_request_an_unrelated_failure_is_set_aside_and_a_scored_task_gets_tests(tmp_path):
    files = APP | {"tests/test_other.py": "def test_broken():\n    assert False\n"}
    task = task_folder(tmp_path / "task", files, settings={"score": """echo '{"score": 1}'"""})
    result = run(task, "wish.reproduce=always", "review=none", candidates=1, reproduce=FAILS, propose=HEALTH)
    assert (result.solved, result.written_tests) == (True, ("tests/test_wish.py",))
    assert (result.best.tests_total, result.best.score) == (3, 1)
    assert [(each.problem, each.changed) for each in evo.grade(result.folder)] == [(None, False)]


def test_a_typed_goal_keeps_its_part_of_the_patch_beside_an_unrelated_failure(app, caplog):
    write(app, {"a.py": "A = 0\n", "tests/test_other.py": "from a import A\ndef test_broken(): assert A\n"})
    result = run(app, "review=none", candidates=1, propose=HEALTH + block("a.py", "A = 0", "A = 1"))
    assert "/health" in result.patch
    assert "wish.reproduce=always" in caplog.text


def test_a_command_that_tells_only_its_status_is_guided_too_if_it_runs_the_new_file(tmp_path):
    case = "import unittest, app\nclass T(unittest.TestCase):\n def test(_): assert app.route({!r}) == 200\n"
    app = write(tmp_path / "app", {"app.py": APP["app.py"], "test_app.py": case.format("/")})
    replies = {"reproduce": f"```\n{case.format('/health')}```", "propose": HEALTH, "candidates": 1}
    result = run(app, "test=python -m unittest", "review=none", **replies)
    assert (result.solved, result.written_tests) == (True, ("test_wish.py",))
    assert "`python -m unittest`" in prompts(result, "reproduce")[0]
    with pytest.raises(InputError, match=r"would not run a new test file, test_wish\.py"):
        run(app, "test=python -m unittest test_app", **replies)
    with pytest.raises(InputError, match="cannot be set aside"):
        run(app, "test=false", "wish.reproduce=always", **replies)


class Curious:
    """Has the code tested before it writes the tests, as an agent with tools may."""

    name = "curious"

    async def edit(self, step, brief):
        assert list(brief.parent.evaluation.failing) == ["tests/test_wish.py::test_0"]
        return {"app.py": APP["app.py"].replace('== "/"', 'in ("/", "/health")')}

    async def answer(self, step, messages):
        await step.run.evaluate(step.run.best.candidate)
        return FAILS


def test_a_verdict_from_before_the_tests_were_written_is_not_read_back(app):
    keys = "models=curious", f"+agents.curious._target_={__name__}.Curious", "review=none", "tracking=none"
    assert evo.run(*keys, "budget.candidates=1", task=app, goal=WISH).solved


def test_a_wrong_model_written_test_has_no_say_in_the_hidden_grade_and_a_raised_budget_goes_on(tmp_path):
    hidden = {"tests/test_hidden.py": CHECK}
    task = task_folder(tmp_path / "task", APP, hidden=hidden, goal=WISH)
    wrong = written('route("/health") == 200', 'route("/health") == 201')
    result = run(task, "review=none", candidates=1, reproduce=wrong, propose=HEALTH)
    assert (result.solved, result.hidden_passed) == (False, True)
    again = evo.resume(result.folder, "budget.candidates=2")
    assert (again.spent.model_calls, again.patch) == (3, result.patch)
    [graded] = evo.grade(result.folder)
    assert (graded.problem, graded.changed) == (None, False)


def test_a_planner_named_for_the_role_briefs_the_writers_and_rated_finalists_are_graded(tmp_path):
    hidden = {"tests/test_hidden.py": 'def test_it():\n    assert "in (" not in open("app.py").read()\n'}
    task = task_folder(tmp_path / "task", APP | {"tests/test_new.py": CHECK}, hidden=hidden)
    roles = "roles.plan=sage", "+agents.sage={kind:scripted,replies:{plan:'Touch route.'}}"
    result = run(task, *roles, propose=[HEALTH, LONGER], review=[GOOD, BAD])
    assert records(result.folder, Planned) == [Planned("sage", "Touch route.")]
    assert "# Plan\n\nTouch route." in prompts(result, "propose")[0]
    assert result.written_tests is None
    assert [each.ratings["risk"] for each in records(result.folder, Rating)] in ([1, 0], [0, 1])
    assert [each.passed for each in records(result.folder, Grade)] == [False, True]


def test_a_plan_alone_writes_no_test_and_no_patch(app):
    result = run(app, "plan.only=true", plan="1. Add it.")
    assert (result.stop_reason, result.solved, result.spent.model_calls) == ("planned", False, 1)


@pytest.mark.parametrize(
    ("rating", "status", "said"), [(5, 0, ""), (2, 1, "confidence is 0.25"), (0, 1, "No reviewer")]
)
def test_ci_gates_on_the_reviewers_confidence(tmp_path, capsys, rating, status, said):
    write(tmp_path / "app", APP | {"tests/test_new.py": CHECK})
    replies = f"{{propose:'{HEALTH}',confidence:'correctness: {rating}'}}"
    keys = f"task={tmp_path / 'app'}", "models=scripted", f"models.fast.replies={replies}", "window=1"
    assert main(["run", *keys, "tracking=none", "ci=true", f"out={tmp_path / 'run'}"]) == status
    assert said in capsys.readouterr().err
    assert json.loads((tmp_path / "run/result.json").read_text())["solved"]


RUST = {
    "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub fn one() -> u8 { 1 }\n\n#[test]\nfn is_one() { assert_eq!(one(), 1); }\n",
}
NODE = {
    "package.json": '{"type": "module", "scripts": {"test": "node --test test/app.test.js"}}',
    "app.js": "export const one = () => 1;\n",
    "test/app.test.js": "import test from 'node:test';\ntest('one', () => import('../app.js'));\n",
}
OTHER_LANGUAGES = {
    "tests/wish.rs": (
        RUST,
        "#[test]\nfn two() { assert_eq!(app::two(), 2); }",
        block("src/lib.rs", "pub fn one() -> u8 { 1 }", "pub fn one() -> u8 { 1 }\npub fn two() -> u8 { 2 }"),
    ),
    "test/wish.test.js": (
        NODE,
        "import test from 'node:test';\nimport { two } from '../app.js';\ntest('two', () => { two(); });",
        block("app.js", "export const one = () => 1;", "export const one = () => 1, two = () => 2;"),
    ),
}


@pytest.mark.external
@pytest.mark.parametrize("path", OTHER_LANGUAGES)
def test_a_wish_in_another_language_gets_tests_that_its_runner_finds(tmp_path, path):
    files, test, fix = OTHER_LANGUAGES[path]
    app = write(tmp_path / "app", files)
    result = run(app, "review=none", goal="Add two", candidates=1, reproduce=f"```\n{test}\n```", propose=fix)
    assert (result.solved, result.written_tests, result.best.tests_total) == (True, (path,), 2)
