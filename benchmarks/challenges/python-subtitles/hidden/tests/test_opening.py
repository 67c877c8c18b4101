from subtitles import Cue, shift

CUES = [Cue(0, 1000, "a"), Cue(1000, 2000, "b"), Cue(2500, 9000, "c")]


def test_no_shift_changes_nothing():
    assert shift(CUES, 0) == CUES


def test_a_cue_that_ends_as_the_film_starts_is_dropped():
    assert shift(CUES, -1000) == [Cue(0, 1000, "b"), Cue(1500, 8000, "c")]


def test_the_last_moment_of_a_long_cue_is_kept():
    assert shift(CUES, -8999) == [Cue(0, 1, "c")]
