import pytest

from benchmarks.small_model.bugs import BUGS
from benchmarks.small_model.model import Paired
from tests.models.asking import ask, question


@pytest.mark.external
def test_runs_of_one_seed_share_their_replies(tmp_path):
    def replies(seed, first):
        name = "HuggingFaceTB/SmolLM2-135M-Instruct"
        model = Paired(name, max_tokens=12, temperature=2, threads=1, seed=seed, folder=str(tmp_path))
        return [ask(model, question("Write a story.", first + call)) for call in range(2)]

    one = replies(seed=0, first=0)
    assert one[0] != one[1]
    assert replies(seed=0, first=100) == one
    assert len(list(tmp_path.iterdir())) == 2
    assert replies(seed=1, first=0) != one


@pytest.mark.external
@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.name)
def test_a_task_holds_tests_back(bug, tmp_path):
    task = bug.write(tmp_path / "task")

    def count(part):
        return sum(file.read_text().count("def test") for file in (task / part).rglob("test_*.py"))

    assert 0 < count("repo") < count("hidden") * 0.9
