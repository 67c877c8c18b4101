from evo.core.report import Failure, Report
from evo.tasks.drafts import Draft
from evo.tasks.holding_back import Unit, hold_back, without
from evo.tasks.making import unmended
from tests.making.histories import suite

DRAFT = Draft("Mend it.", {})


def ids(*names):
    return {f"test_a.py::test_{name}" for name in names}


def test_every_second_failing_and_passing_test_leaves_the_file():
    files = {"test_a.py": suite("m", a=1, b=2, c=3, d=4), "test_b.py": suite("m", e=5, f=6)}
    passing = ids("c", "d", "a[other case]") | {"test_b.py::test_e", "test_b.py::test_f"}
    first, fallback = hold_back(DRAFT, files, ids("a[x::y]", "b"), passing)
    assert first.visible == {"test_a.py": suite("m", a=1, c=3)}
    assert first.hidden == fallback.visible == {"test_a.py": files["test_a.py"]}
    assert (first.tags, fallback.hidden) == ((), {})


def test_a_lone_failing_test_stays_in_sight():
    files = {"test_a.py": suite("m", a=1, b=2, c=3)}
    assert hold_back(DRAFT, files, ids("c"), ids("a")) == [DRAFT]
    guarded = hold_back(DRAFT, files, ids("c"), ids("a", "b"))[0]
    assert (guarded.visible, guarded.tags) == ({"test_a.py": suite("m", a=1, c=3)}, ("guards-only",))


def test_in_other_languages_whole_files_are_hidden_but_never_source():
    files = dict.fromkeys(["test/a.test.js", "test/b.test.js", "zone/lib.rs"], "text")
    first = hold_back(DRAFT, files, {f"{path}::one" for path in files}, set())[0]
    assert (first.visible, first.hidden) == ({"test/b.test.js": None}, {"test/b.test.js": "text"})


def test_a_class_that_loses_all_its_tests_keeps_a_body():
    text = "class TestA:\n    @mark\n    def test_a(self): ...\n\n    def test_b(self): ...\n"
    taken = [Unit("t.py", "TestA.test_a"), Unit("t.py", "TestA.test_b")]
    assert without({"t.py": text}, taken) == {"t.py": "class TestA:\n    pass\n"}


def test_what_the_known_fix_does_not_mend_is_ignored():
    why = Failure("no")
    before = Report(frozenset(ids("kept", "broken", "gone")), dict.fromkeys(ids("mended", "always"), why))
    after = Report(
        frozenset(ids("kept", "mended")),
        dict.fromkeys(ids("broken", "always"), why),
        unbuilt={"b.py": (why,)},
    )
    assert set(unmended(before, after)) == {"b.py", *ids("always", "broken", "gone")}
