from subtitles import Cue, read, shift, write

SRT = """\
1
00:00:02,000 --> 00:00:06,500
Is this the last ferry?

2
01:02:03,040 --> 01:02:05,000
It was.
Ten minutes ago.
"""


def test_reading():
    assert read(SRT)[1] == Cue(3_723_040, 3_725_000, "It was.\nTen minutes ago.")


def test_writing_gives_back_what_was_read():
    assert write(read(SRT)) == SRT


def test_shifting_later():
    assert shift(read(SRT), 1500)[0] == Cue(3500, 8000, "Is this the last ferry?")


def test_shifting_earlier():
    assert shift(read(SRT), -3000)[0] == Cue(0, 3500, "Is this the last ferry?")


def test_what_is_left_is_numbered_afresh():
    assert write(shift(read(SRT), -60_000)).startswith("1\n01:01:03,040")
