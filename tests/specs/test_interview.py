from pathlib import Path

import pytest

from evo.core.errors import EvoError
from evo.journal.records import Planned
from evo.runtime import Budget
from evo.specs.interview import USUAL, VIEWS, Interview
from evo.specs.spec import parse, read
from tests.strategies.bench import play
from tests.tasks import evo_command

DRAFT = """\
Gladly!
```markdown
# Switches
## Requirements
1. REQ-7: All are on.
2. REQ-7: None flickers.
3. <one thing that it must do>
## Acceptance criteria
- a is 1
```
"""


class Person:
    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    async def answer(self, question):
        self.asked.append(question.text)
        return self.answers.pop(0) if self.answers else None


def able(asked):
    replies = {"interview/0": "Fine. \n**Which switches?**", "interview/1": "How fast is enough?"}
    return replies.get(asked.place) or {"interview": "DONE", "spec": DRAFT}.get(
        asked.kind, f"Mind {asked.seed}."
    )


def interview(folder, say, person, *, council=False, budget=None):
    played, asked = play(folder, Interview(5, council), say, budget, person=person)
    text = played.records(Planned)[-1].text
    assert not parse(Path("a.md"), text).problems
    return text, asked


def test_a_broken_off_interview_goes_on_and_its_draft_is_tidied(tmp_path):
    with pytest.raises(EvoError, match="How fast"):
        interview(tmp_path, able, Person("All six"))
    text, asked = interview(tmp_path, able, person := Person("A second"))
    assert (person.asked, [each.place for each in asked]) == (
        ["How fast is enough?"],
        ["interview/2", "spec/0"],
    )
    assert "Which switches?\nAnswer: All six" in asked[-1].prompt
    assert "- REQ-1: All are on.\n- REQ-2: None flickers.\n\n## Acceptance criteria\n\n- [ ] a is 1\n" in text


@pytest.mark.parametrize("budget", [None, Budget(usd=0)])
def test_with_a_weak_model_or_no_money_the_answers_make_the_spec(tmp_path, budget):
    person = Person("It is dark", "Light a; light b", "", "Dimming")
    text, _ = interview(tmp_path, lambda _: "Lorem.", person, budget=budget)
    assert person.asked == list(USUAL)
    assert all(each in text for each in ("\nIt is dark\n", "REQ-2: light b", "- [ ] Light a", "- Dimming"))


def test_four_views_stress_the_idea_before_it_is_drafted(tmp_path):
    text, asked = interview(tmp_path, able, Person("All six", "done"), council=True)
    speeches = [each.prompt for each in asked if each.kind == "debate"]
    assert len(speeches) == 8
    assert all("All six" in each for each in speeches)
    for name, persona in VIEWS.items():
        assert sum(persona in each for each in speeches) == 2
        assert f"{name}:\n```\nMind" in asked[-1].prompt
        assert f"- {name}: Mind" in text.partition("## Risks")[2]


def test_the_command_works_with_no_model(repo, evo):
    done = evo_command("spec", "tracking=none", "--questions=1", input="Halve numbers\nOnly double exists\n")
    assert done.returncode == 0, done.stderr
    found = read(repo / "specs/halve-numbers.md")
    assert (found.problems, "Only double exists" in found.text) == ((), True)
    assert "needs a language model" in evo("spec", "Halve", "--council", status=2)
    assert "cannot name a spec" in evo("spec", "Halve", "--name=../x", status=2)
