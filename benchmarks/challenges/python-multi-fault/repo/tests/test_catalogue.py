import pytest
from lending.catalogue import Catalogue, normalise_isbn


@pytest.fixture
def catalogue():
    books = Catalogue()
    books.add("9780000000019", "Winter Orchards", "Mara Lind", 1800)
    books.add("9780000000026", "A Winter at Sea", "Tom Okafor", 1250)
    books.add("9780000000033", "Salt and Stone", "Mara Lind", 2200)
    return books


def titles(books):
    return [book.title for book in books]


def test_isbn_loses_its_hyphens_and_spaces():
    assert normalise_isbn("978-0 00-000001-9") == "9780000000019"


@pytest.mark.parametrize("isbn", ["9780000000018", "978000000001", "97800000000X9"])
def test_invalid_isbn_is_refused(isbn):
    with pytest.raises(ValueError, match=isbn):
        normalise_isbn(isbn)


def test_copies_add_up(catalogue):
    catalogue.add("978-0-00-000001-9", "Winter Orchards", "Mara Lind", 1800, copies=2)
    assert catalogue.copies("9780000000019") == 3
    assert catalogue.copies("9780000000040") == 0
    assert catalogue.get("9780000000019").price == 1800


def test_search_ignores_case_and_sorts_by_title(catalogue):
    assert titles(catalogue.search("WINTER")) == ["A Winter at Sea", "Winter Orchards"]


def test_search_needs_every_word(catalogue):
    assert titles(catalogue.search("winter lind")) == ["Winter Orchards"]
    assert titles(catalogue.search("lind winter")) == ["Winter Orchards"]


def test_search_with_one_unknown_word_finds_nothing(catalogue):
    assert catalogue.search("salt pepper stone") == []
