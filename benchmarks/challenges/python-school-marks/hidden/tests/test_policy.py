import pytest
from marks.report import result


@pytest.mark.parametrize(
    ("homework", "exams", "expected"),
    [
        pytest.param("0/10 0/10", "0/50", "0% F", id="nothing right is still a result"),
        pytest.param("0/10 6/10 8/10", "35/50", "70% B", id="a zero is the weakest piece"),
        pytest.param("10/10", "0/50", "40% D", id="a zero in the exam"),
        pytest.param("", "27/50 3/5", "57% C", id="exams alone"),
        pytest.param("1/2 1/2 30/100", "1/2", "50% D", id="weakest by percentage"),
        pytest.param("1/2 1/2 1/2 2/2", "1/2", "57% C", id="one of equally weak pieces goes"),
        pytest.param("5/8", "5/8", "63% C", id="a half goes up"),
        pytest.param("", "211/250", "84% B", id="less than a half goes down"),
    ],
)
def test_the_policy(homework, exams, expected):
    assert result(homework, exams) == expected
