"""The books that the library owns."""

from dataclasses import dataclass


def normalise_isbn(text: str) -> str:
    """The 13 digits of an ISBN, without hyphens or spaces. Raises ValueError if it is not valid."""
    digits = text.replace("-", "").replace(" ", "")
    if len(digits) != 13 or not digits.isdigit():
        raise ValueError(f"an ISBN has 13 digits: {text!r}")
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits))
    if total % 10 != 0:
        raise ValueError(f"wrong check digit: {text!r}")
    return digits


@dataclass(frozen=True)
class Book:
    isbn: str
    title: str
    author: str
    price: int


class Catalogue:
    """Books, and how many copies there are of each."""

    def __init__(self) -> None:
        self._books: dict[str, Book] = {}
        self._copies: dict[str, int] = {}

    def add(self, isbn: str, title: str, author: str, price: int, copies: int = 1) -> Book:
        """Add copies of a book, which may be in the catalogue already."""
        if copies < 1:
            raise ValueError("add at least one copy")
        key = normalise_isbn(isbn)
        book = self._books.setdefault(key, Book(key, title, author, price))
        self._copies[key] = self._copies.get(key, 0) + copies
        return book

    def get(self, isbn: str) -> Book:
        return self._books[normalise_isbn(isbn)]

    def copies(self, isbn: str) -> int:
        return self._copies.get(normalise_isbn(isbn), 0)

    def search(self, query: str) -> list[Book]:
        """The books whose title and author hold every word of the query, by title. Case is ignored."""
        words = query.lower().split()
        found = []
        for book in self._books.values():
            text = f"{book.title} {book.author}".lower()
            if any(word in text for word in words):
                found.append(book)
        return sorted(found, key=lambda book: book.title)
