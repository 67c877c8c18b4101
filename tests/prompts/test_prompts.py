from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo.core.brief import Attempt, Brief
from evo.core.candidate import Candidate, decode
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation, Scored
from evo.core.report import Failure, Line, Suspect
from evo.edits import apply_reply, split_lines
from evo.prompts import Prompts
from evo.prompts.context import excerpts
from tests.tasks import block, write

BIG = "class Shop:\n" + "".join(f"    def f{i}(self):\n        return {i}\n\n" for i in range(2000))


def brief(files, *lines, goal="Mend it.", failures=None, **more):
    failures = failures or {"t": Failure("assert 1 == 2")}
    parent = Scored(Candidate(files), Evaluation(failures=failures), 0)
    suspects = tuple(Suspect(Line(*line), 1 / place) for place, line in enumerate(lines, 1))
    return Brief(goal, parent, next(iter(failures)), suspects, **more)


def text(asked, prompts=None):
    return "\n".join(each.content for each in (prompts or Prompts()).diff(asked, Random(0))[0])


@given(st.lists(st.integers(1, 6001), min_size=1, max_size=6), st.integers(350, 3000), st.randoms())
def test_excerpts_are_exact_apart_in_budget_and_hold_the_likeliest_line(numbers, budget, rng):
    shown = excerpts({"a.py": BIG}, [Suspect(Line("a.py", n), 0.5) for n in numbers], budget, rng)
    lines = split_lines(BIG)
    assert all(each.text == "".join(lines[each.start - 1 : each.end]) for each in shown)
    covered = [number for each in shown for number in range(each.start, each.end + 1)]
    assert covered == sorted(set(covered))
    assert numbers[0] in covered
    assert sum(len(each.text) for each in shown) <= budget


def test_a_part_is_marked_as_one_and_its_heading_works_as_a_path():
    files = {"a.py": BIG, "b.py": "b = 1\n"}
    prompt, heading = text(brief(files, ("a.py", 3003), ("b.py", 1))), "a.py (lines 3002-3003 of 6001)"
    assert f"{heading}\n```\n    def f1000(self):\n        return 1000\n```" in prompt
    assert "class Shop:" in prompt
    assert "\nb.py\n```\nb = 1\n```" in prompt
    assert "a.py" in apply_reply(block(heading, "        return 1000", "        pass"), files, shown=[])


@pytest.mark.parametrize(
    ("code", "number"),
    [
        ("def f():\n" + "    x = 1\n" * 1000 + "    needle = 1\n" + "    x = 1\n" * 1000, 1002),
        ("def f():\n" + f"    x = '{'x' * 5000}'\n" * 5 + "    needle = 1\n", 7),
        ("needle = '" + "x" * 100_000 + "'\n", 1),
        ("needle = 1\n", 99),
    ],
    ids=["long function", "long neighbours", "long line", "no such line"],
)
def test_the_suspect_is_shown_even_when_its_surroundings_do_not_fit(code, number):
    prompt = text(brief({"a.py": code}, ("a.py", number)))
    assert "needle = " in prompt
    assert len(prompt) < 8000


def test_the_stable_part_comes_first_and_everything_is_bounded():
    lines, long = [("a.py", n) for n in range(3, 6000, 30)], "x" * 50_000
    plain = text(brief({"a.py": BIG}, *lines))
    failures = {f"{i}{long}": Failure(long) for i in range(30)}
    busy = text(brief({"a.py": BIG}, *lines, failures=failures, tried=(Attempt(long, long),) * 3))
    assert busy.startswith(plain.partition("# Failures")[0])
    assert len(plain) < 7500
    assert len(busy) < 12_000


def test_a_feature_with_no_code_yet_is_shown_by_its_tests():
    failures = {"test_a.py": Failure("No module named 'slug'", (Line("test_a.py", 1),))}
    prompt = text(brief({"test_a.py": "import slug\n\nassert slug.make('A') == 'a'\n"}, failures=failures))
    assert "no source file yet" in prompt
    assert "slug.make('A')" in prompt


def test_text_from_users_and_models_stays_text():
    words = "{{ 7 * 7 }} {% raw %} ${HOME} <b>&amp; %s"
    files = {"a.py": decode(b"# caf\xe9\r\n```\r\n") + words}
    prompt = text(brief(files, ("a.py", 1), goal=words, setback=Attempt(words, words)))
    assert prompt.count(words) == 4
    assert "````\n# caf\ufffd\n```\n" in prompt


def test_keys_are_blanked_and_code_that_merely_speaks_of_them_is_not():
    header = "-----BEGIN PRIVATE KEY-----"
    code = f'if "{header}" in text:\n    hf_gpt2_model_name_or_path = 1\n'
    keys = f'a = "sk-{"x1" * 20}"\nb = """{header}\n{"x1" * 32}\n{"x1" * 32}\n"""\n'
    prompt = text(brief({"a.py": code + keys}, ("a.py", 1)))
    assert code in prompt
    assert "x1" not in prompt


def test_the_function_form_shows_one_function_that_fits():
    files = {"a.py": BIG}
    messages, line = Prompts().function(brief(files, ("a.py", 1), ("a.py", 6)), Random(0))
    assert line == ("a.py", 5)
    assert "def f1(self):\n    return 1\n" in messages[-1].content
    assert Prompts().function(brief(files, ("a.py", 1)), Random(0)) is None


def test_a_function_that_holds_a_key_is_not_rewritten_without_it():
    files = {"a.py": f'def f():\n    return "sk-{"x1" * 20}"\ndef g():\n    return 1\n'}
    assert Prompts().function(brief(files, ("a.py", 2)), Random(0)) is None
    assert Prompts().function(brief(files, ("a.py", 2), ("a.py", 4)), Random(0))[1] == ("a.py", 3)


def test_a_review_shows_the_patch_and_the_criteria():
    system, user = Prompts().review("Goal", Candidate({"a": "old\n"}, {"a": "new\n"}), ["risk"])
    assert "risk: <1 to 5>" in system.content
    assert "-old\n+new" in user.content


def test_a_users_template_replaces_ours_however_it_was_saved(tmp_path):
    write(tmp_path, {"DIFF.USER.JINJA": "\ufeff{% if goal %}\r\nDo: {{ goal }}\r\n{% endif %}\r\nNow.\r\n"})
    prompt = text(brief({}), Prompts(dir=str(tmp_path)))
    assert prompt == f"{Prompts().sources['diff.system.jinja']}Do: Mend it.\nNow."


def test_the_folder_of_an_unknown_user_holds_no_template():
    with pytest.raises(InputError, match=r"holds no \.jinja file"):
        _ = Prompts(dir="~no-such-user/prompts").sources


def test_our_templates_pass_the_check_that_a_users_copy_gets(tmp_path):
    assert Prompts(dir=str(write(tmp_path, Prompts().sources))).sources == Prompts().sources


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("diff.usr.jinja", "x", "Did you mean 'diff.user.jinja'"),
        ("diff.user.txt", "x", "holds no .jinja file"),
        ("diff.user.jinja", "{{ gaol }}", "Did you mean 'goal'"),
        ("diff.user.jinja", "\n{% if %}", "line 2"),
        ("diff.user.jinja", "{{ goal | shout }}", "shout"),
        ("diff.user.jinja", "{% for each in excerpts %}{{ each.code }}{% endfor %}", "no attribute 'code'"),
        ("review.user.jinja", "{{ patch + 1 }}", "failed"),
        ("review.user.jinja", "", "empty"),
        ("review.user.jinja", b"caf\xe9", "UTF-8"),
    ],
)
def test_a_faulty_template_is_refused_before_it_is_needed(tmp_path, name, source, message):
    with pytest.raises(InputError, match=message):
        _ = Prompts(dir=str(write(tmp_path, {name: source}))).sources


@pytest.mark.parametrize("form", ["diff", "function"])
@pytest.mark.parametrize("plan", ["Add one.", "Add one." + " Think." * 3000], ids=["short", "long"])
def test_a_long_goal_pushes_out_neither_the_plan_nor_the_agents_part(form, plan):
    goal = f"Mend it.{' Do.' * 9000}\n\n# Plan\n\n{plan}\n\n# Your part\n\nOnly the tax."
    asked = brief({"m.py": "def f():\n    return 1\n"}, ("m.py", 2), goal=goal)
    shown = getattr(Prompts(), form)(asked, Random(0))[0][1].content
    assert all(each in shown for each in ("Mend it.", "[cut]", "Add one.", "Only the tax."))
    assert len(shown) < {"diff": 12_300, "function": 2_800}[form]
