import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evo.core.errors import InputError
from evo.knowledge import documents, read_documents
from evo.knowledge.splitting import CHARACTERS, split
from evo.repo import load_task
from tests.tasks import task_folder, write

GUIDE = f"# Shop\n\n## Tax\n\n{'Tax is added to the amount. ' * 4}\n\n## Carts\n\nPrices are summed.\n"


def found(folder, task=None):
    return sorted(read_documents(str(folder), task).files)


def test_only_documents_are_read_and_never_secrets_runs_environments_or_links(tmp_path):
    outside = write(tmp_path / "outside", {"private.md": "x"})
    wanted = ["A.MD", "README", "b/c.rst", "d.txt", "e.py"]
    others = [".env", "secrets.txt", "id_rsa.txt", ".ssh/notes.md", "a.png", "ignored.md"]
    others += [
        "env/pyvenv.cfg",
        "env/a.py",
        "node_modules/a.js",
        "r/journal.jsonl",
        "r/config.yaml",
        "r/a.md",
    ]
    folder = write(tmp_path / "docs", dict.fromkeys(wanted + others, "x") | {".gitignore": "ignored.md"})
    (folder / "link.md").symlink_to(outside / "private.md")
    (folder / "renamed.md").symlink_to(".env")
    (folder / "linked").symlink_to(outside)
    assert found(folder) == wanted
    subprocess.run("git init -q . && git add .", shell=True, cwd=folder, check=True)
    assert found(folder) == wanted


def test_no_task_gives_its_answer_away_whichever_folder_is_named(tmp_path):
    hidden = {"tests/test_more.py": "def test_more(): ...\n"}
    task = task_folder(tmp_path / "all/a", {"a.py": "a"}, hidden=hidden, settings={"copy_of": "../../tree"})
    write(tmp_path / "all", {"b/repo/b.py": "b", "b/Hidden/test_b.py": "c", "tree/fixed.py": "d"})
    write(tmp_path / "all", {"copy.py": hidden["tests/test_more.py"], "fix.txt": "+e", "hidden/cost.md": "f"})
    (task / "solution.patch").symlink_to("../fix.txt")
    loaded = load_task(str(task))
    assert found(tmp_path / "all", loaded) == ["a/TASK.md", "a/repo/a.py", "b/repo/b.py", "hidden/cost.md"]
    for inside in ("a/hidden", "a/hidden/tests", "b/Hidden"):
        with pytest.raises(InputError, match="holds no document"):
            found(tmp_path / "all" / inside, loaded)


def test_a_plain_copy_of_the_users_tree_may_read_its_documents(tmp_path):
    task = task_folder(tmp_path / "copy", settings={"copy_of": "../../tree"})
    assert found(write(tmp_path / "tree/docs", {"a.md": "a"}), load_task(str(task))) == ["a.md"]


def test_content_tells_folders_apart_and_their_place_does_not(tmp_path):
    first = write(tmp_path / "a", {"guide.md": GUIDE})
    second = shutil.copytree(first, tmp_path / "b")
    assert read_documents(str(first)).digest == read_documents(str(second)).digest
    write(second, {"guide.md": GUIDE + "More."})
    assert read_documents(str(first)).digest != read_documents(str(second)).digest


def test_a_file_that_is_too_large_or_not_text_is_named_and_left_out(tmp_path, caplog):
    write(tmp_path, {"a.md": "a", "big.txt": "b" * 2_000_001, "wide.txt": "c".encode("utf-16")})
    assert found(tmp_path) == ["a.md"]
    assert "big.txt is left out, as it is over 2 MB" in caplog.text
    assert "wide.txt is left out, as it is not UTF-8" in caplog.text


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES"])
def test_a_folder_over_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(documents, limit, 1)
    with pytest.raises(InputError, match="over the limit"):
        found(write(tmp_path, {"a.md": "a", "b.md": "b"}))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_heading_starts_a_passage_however_the_file_was_saved(end, encoding):
    pieces = list(split("guide.md", GUIDE.replace("\n", end).encode(encoding)))
    assert [each.passage.source for each in pieces] == ["guide.md:1-5", "guide.md:7-9"]
    assert pieces[0].passage.text.startswith("# Shop\n")
    assert pieces[1].meaning == "Shop\n## Carts\n\nPrices are summed."


@given(st.lists(st.sampled_from(["", "# A", "B", "===", "```", "  c", "word " * 60 + "end"]), max_size=40))
def test_passages_are_the_lines_that_they_cite_and_leave_none_out(lines):
    passages = [each.passage for each in split("a.md", "\n".join(lines).encode())]
    assert all(each.text == "\n".join(lines[each.start - 1 : each.end]) for each in passages)
    assert all(len(each.text) <= CHARACTERS for each in passages)
    assert [line for each in passages for line in each.text.split("\n") if line] == list(filter(None, lines))


def test_a_long_line_is_cut_and_a_key_is_blanked():
    passages = [each.passage for each in split("a\nb.md", f"{'word ' * 400}\nkey sk-{'a1' * 15}".encode())]
    assert [each.source for each in passages] == ["a\ufffdb.md:1", "a\ufffdb.md:1", "a\ufffdb.md:1-2"]
    assert passages[-1].text.endswith("word\nkey [secret]")


@pytest.mark.external
def test_a_pdf_is_cited_by_page_and_a_damaged_one_is_left_out(tmp_path, caplog):
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with PdfPages(tmp_path / "a.pdf") as pdf:
        for text in ("Carts", "Refunds"):
            pdf.savefig(Figure().text(0.1, 0.5, text).figure)
    passages = [each.passage for each in split("A.PDF", (tmp_path / "a.pdf").read_bytes())]
    assert [(each.source, each.text) for each in passages][1:] == [("A.PDF, page 2", "Refunds")]
    assert not list(split("b.pdf", b"%PDF-1.4 and no more"))
    assert "b.pdf is left out" in caplog.text
