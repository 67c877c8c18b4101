"""The three stores, under a made-up model whose vectors tie often, and under the real one."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evo.core.errors import EvoError, InputError
from evo.knowledge import Documents, Retrieval
from tests.knowledge.stores import PASSWORD

pytestmark = [pytest.mark.external, pytest.mark.filterwarnings("ignore:Api key is used with an insecure")]


class Counting:
    """A text's vector is how often it holds each of three words."""

    size = 3

    def __init__(self, name="counting"):
        self.id, self.texts = name, []

    def __call__(self, text):
        self.texts.append(text)
        return [text.count(word) for word in ("tax", "cart", "refund")]


def search(store, files, query="tax", count=3, *, embed=None, folder="docs", stop=None):
    from evo.knowledge.index import Index

    documents = Documents(Path(folder).resolve(), {path: text.encode() for path, text in files.items()})
    index = Index(documents, Retrieval(store), embed or Counting(), stop or threading.Event())
    return [each.source for each in index.search([query], count)[0]]


@pytest.fixture(params=["embedded", "qdrant", "postgres"])
def store(request):
    if request.param == "embedded":
        return "embedded"
    server = request.getfixturevalue(request.param)
    return getattr(server, "url", server)


def test_of_many_that_tie_the_earlier_files_win(store):
    files = {f"{number:03}.md": f"taxi {number}" for number in range(150)} | {"z.md": "taxi taxi"}
    assert search(store, files) == ["z.md:1", "000.md:1", "001.md:1"]


def test_a_name_that_the_model_does_not_know_is_found_by_its_words():
    files = {"a.md": "cart", "b.md": "cart again", "c.md": "Call round_half_even."}
    assert search("embedded", files, 'NOT "round_half_even(*', 1) == ["c.md:1"]
    assert search("embedded", files, "?!", 1) == ["a.md:1"]


def test_only_what_is_new_is_embedded_and_what_is_gone_never_comes_back(store):
    search(store, {"a.md": "tax tax", "b.md": "tax", "c.md": "tax tax tax"})
    files, again, other = {"a.md": "cart", "moved.md": "tax"}, Counting(), Counting("other")
    assert search(store, files, "tax?", embed=again) == ["moved.md:1", "a.md:1"]
    assert again.texts == ["tax?", "cart"]
    search(store, files, "tax?", embed=other)
    assert other.texts == ["tax?", "cart", "tax"]


def test_folders_and_users_neither_mix_nor_evict_each_other(store, monkeypatch):
    search(store, {"mine.md": "tax"})
    assert search(store, {"other.md": "cart"}, folder="other") == ["other.md:1"]
    with monkeypatch.context() as another_user:
        another_user.setenv("HOME", str(Path.cwd()))
        assert search(store, {"theirs.md": "cart"}) == ["theirs.md:1"]
    assert search(store, {"mine.md": "tax"}, "tax?", embed=(again := Counting())) == ["mine.md:1"]
    assert again.texts == ["tax?"]


def test_parallel_jobs_embed_each_passage_once(store):
    files, embed = {f"{number:02}.md": f"cart {number}" for number in range(40)}, Counting()
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: search(store, files, count=1, embed=embed), range(4)))
    assert found == [["00.md:1"]] * 4
    assert len(embed.texts) == 40 + 4


def test_stopped_indexing_keeps_what_it_has():
    files, stop = {f"{number:02}.md": f"cart {number}" for number in range(40)}, threading.Event()

    class Interrupted(Counting):
        def __call__(self, text):
            if text == "cart 0":
                stop.set()
            return super().__call__(text)

    with pytest.raises(EvoError, match="stopped"):
        search("embedded", files, embed=Interrupted(), stop=stop)
    search("embedded", files, embed=(again := Counting()))
    assert len(again.texts) == 8 + 1


@pytest.mark.parametrize("name", ["meta.json", "storage.sqlite"])
def test_a_damaged_index_is_built_anew(name):
    search("embedded", {"a.md": "tax"})
    next(Path(os.environ["XDG_CACHE_HOME"]).rglob(name)).write_text("{ half")
    assert search("embedded", {"a.md": "tax"}) == ["a.md:1"]


def test_a_server_is_sent_no_text_and_no_file_name(qdrant):
    search(qdrant.url, {"salaries.md": "tax on bonuses"})
    assert not any("salaries" in each or "bonuses" in each for each in qdrant.bodies)


def test_a_wrong_password_names_its_variable_and_is_not_shown(qdrant, postgres, monkeypatch):
    for url, variable in ((qdrant.url, "QDRANT_API_KEY"), (postgres, "PGPASSWORD")):
        monkeypatch.setenv(variable, f"not-{PASSWORD}")
        with pytest.raises(EvoError, match=variable) as failure:
            search(url, {"a.md": "tax"})
        assert PASSWORD not in str(failure.value)


def test_a_user_who_may_not_add_pgvector_is_told_who_can(postgres):
    import psycopg

    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE USER plain PASSWORD '{PASSWORD}'")
        connection.execute("CREATE DATABASE bare OWNER plain")
    with pytest.raises(EvoError, match="have a superuser run CREATE EXTENSION vector"):
        search(postgres.replace("evo@/postgres", "plain@/bare"), {"a.md": "tax"})


def test_the_real_model_finds_by_meaning_and_all_stores_agree(qdrant, postgres):
    from evo.knowledge.embedding import Embedder

    files = {f"{number:02}.md": f"Parcel {number} leaves the depot on Monday." for number in range(30)}
    files["refunds.md"] = "Customers are reimbursed within 14 days of a return."
    embed, question = Embedder(Retrieval()), "How do I get my money back?"
    first, *others = (
        search(each, files, question, 20, embed=embed) for each in ("embedded", qdrant.url, postgres)
    )
    assert first[0] == "refunds.md:1"
    assert others == [first, first]


def test_a_folder_is_the_same_model_as_the_hubs_and_a_wrong_one_is_refused(tmp_path):
    from huggingface_hub import try_to_load_from_cache

    from evo.knowledge.embedding import Embedder

    usual = Embedder(Retrieval())
    folder = Path(try_to_load_from_cache(Retrieval().model, "tokenizer.json")).parent
    assert Embedder(Retrieval(model=str(folder))).id == usual.id
    (tmp_path / "onnx").mkdir()
    for name in ("onnx/model.onnx", "tokenizer.json"):
        with pytest.raises(InputError, match="is not an embedding model"):
            Embedder(Retrieval(model=str(tmp_path)))
        (tmp_path / name).write_text("junk")
    with pytest.raises(InputError, match="does not run as an embedding model"):
        Embedder(Retrieval(model=str(tmp_path)))
