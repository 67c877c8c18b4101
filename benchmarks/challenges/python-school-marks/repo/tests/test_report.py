from marks.report import result


def test_an_ordinary_term():
    assert result("6/10 8/10 2/10", "40/50") == "76% B"


def test_excused_work_counts_for_nothing():
    assert result("6/10 -/10 8/10", "40/50") == "76% B"


def test_a_blank_sheet():
    assert result("0/10 8/10", "40/50") == "64% C"


def test_homework_of_different_lengths():
    assert result("5/5 12/40 8/10", "30/50") == "72% B"


def test_a_pupil_who_joined_late():
    assert result("9/10 79/100", "-/50") == "85% A"


def test_a_pupil_with_no_work():
    assert result("-/10", "") == "no result"
