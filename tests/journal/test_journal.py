import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import evo
from evo import journal
from evo.analysis.result import Summary
from evo.archive import Placement
from evo.conformance.toy import HEADER
from evo.core.errors import InputError
from evo.core.evaluation import Evaluation
from evo.core.model import Message, Reply, Request, Usage
from evo.evaluation import Criteria
from evo.journal import FILE_NAME, Journal, records
from evo.journal.records import Call, Release

STORED = Path(__file__).with_name("format-1")


def write(folder, *reasons, header=HEADER):
    with closing(Journal(folder)) as book:
        book.append("run", "id", header)
        for reason in reasons:
            book.append("place", reason, Release(reason))
    return folder / FILE_NAME


def test_a_record_is_found_again_with_any_text_in_it(tmp_path):
    text = 'a\nb\r\0"\u2028 é \udcff'
    call = Call("m", Request((Message("user", text),), 1), Reply(text, Usage(1, 2, None)))
    write(tmp_path)
    with closing(Journal(tmp_path)) as book:
        book.append("here", "key", call)
    with closing(Journal(tmp_path)) as book:
        assert book.find(Call, "here", "key") == call
        assert book.find(Call, "there", "key") is book.find(Release, "here", "key") is None


def test_a_record_is_written_once(tmp_path):
    assert write(tmp_path, "a").read_bytes() == write(tmp_path, "a", "a").read_bytes()


@pytest.mark.parametrize("tail", [b'{"kind":"Rel', b"\0" * 4096])
def test_a_torn_last_record_is_dropped(tmp_path, tail):
    path = write(tmp_path, "a")
    path.write_bytes(path.read_bytes() + tail)
    write(tmp_path, "b")
    assert [entry.key for entry in journal.read(tmp_path)] == ["id", "a", "b"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data.replace(b'"Release"', b"Release", 1), "Line 2 .* damaged"),
        (lambda data: data.replace(b'"format":1', b'"format":2'), "Upgrade evo"),
        (lambda _: b'{"dear": "diary"}', "not a journal of evo's"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_and_left_alone(tmp_path, spoil, message):
    path = write(tmp_path, "a", "b")
    path.write_bytes(spoilt := spoil(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        Journal(tmp_path)
    assert path.read_bytes() == spoilt


def test_only_one_may_write_and_anyone_may_read(tmp_path):
    write(tmp_path)
    with closing(Journal(tmp_path)):
        with pytest.raises(InputError, match="Another process"):
            Journal(tmp_path)
        assert len(list(journal.read(tmp_path))) == 1
    write(tmp_path, header=replace(HEADER, seed=1))


def test_running_time_goes_on_from_the_last_record(tmp_path):
    path = write(tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"seconds": 900}, separators=(",", ":")) + "\n")
    with closing(Journal(tmp_path)) as book:
        assert 900 <= book.seconds < 1800


def test_a_stored_run_of_format_1_opens_whole():
    kinds = vars(records) | {kind.__name__: kind for kind in (Criteria, Evaluation, Placement)}
    summary = Summary(STORED)
    for entry in journal.read(STORED):
        entry.parse(kinds[entry.kind])
        summary(entry)
    stored, study = json.loads((STORED / "result.json").read_text()), evo.load(STORED)
    now = json.loads(summary.result.to_json())
    assert {key: now[key] for key in stored} == stored
    (run,) = study.runs.itertuples()
    assert (run.solved, run.hidden_passed, run.usd) == (True, True, stored["spent"]["usd"])
    assert len(study.candidates) == study.generations["candidates"].max() == stored["spent"]["candidates"]
    assert not study.elites.empty
