"""Borrowing, renewing and returning."""

from dataclasses import dataclass
from datetime import date, timedelta

from .catalogue import Book, Catalogue
from .fines import fine, format_cents
from .holds import Holds
from .members import Member
from .opening import Calendar

LOAN_PERIOD = timedelta(days=21)
MAX_LOANS = 5
MAX_RENEWALS = 2
DEBT_LIMIT = 1000


class RefusedError(Exception):
    """The rules do not allow what was asked."""


@dataclass(eq=False)
class Loan:
    member: Member
    book: Book
    borrowed: date
    due: date
    renewals: int = 0


class Desk:
    def __init__(self, catalogue: Catalogue, calendar: Calendar) -> None:
        self.catalogue = catalogue
        self.calendar = calendar
        self.holds = Holds()
        self.loans: list[Loan] = []

    def on_shelf(self, book: Book) -> int:
        lent = sum(loan.book == book for loan in self.loans)
        return self.catalogue.copies(book.isbn) - lent

    def loans_of(self, member: Member) -> list[Loan]:
        return [loan for loan in self.loans if loan.member is member]

    def borrow(self, member: Member, book: Book, today: date) -> Loan:
        """Lend a copy. Those on the shelf go first to the members who hold the book."""
        if member.owed >= DEBT_LIMIT:
            raise RefusedError(f"{member.name} owes {format_cents(member.owed)}")
        if len(self.loans_of(member)) >= MAX_LOANS:
            raise RefusedError(f"{member.name} has too many books")
        queue = [*self.holds.waiting(book.isbn), member.name]
        if member.name not in queue[: self.on_shelf(book)]:
            raise RefusedError(f"no copy of {book.title} is free")
        self.holds.cancel(book.isbn, member.name)
        loan = Loan(member, book, today, self.calendar.next_open(today + LOAN_PERIOD))
        self.loans.append(loan)
        return loan

    def renew(self, loan: Loan, today: date) -> date:
        """Extend a loan by one period from its due date, and return the new due date."""
        if today > loan.due:
            raise RefusedError("an overdue book must be returned")
        if loan.renewals > MAX_RENEWALS:
            raise RefusedError("no renewals are left")
        if self.holds.waiting(loan.book.isbn):
            raise RefusedError("someone is waiting for this book")
        loan.due = self.calendar.next_open(today + LOAN_PERIOD)
        loan.renewals += 1
        return loan.due

    def give_back(self, loan: Loan, today: date) -> int:
        """End a loan, charge the member its fine, and return that fine."""
        self.loans.remove(loan)
        amount = fine(loan.due, today, loan.book.price, loan.member.is_child(today))
        loan.member.charge(amount)
        return amount

    def overdue(self, today: date) -> list[Loan]:
        """The loans that are past their due date, the longest overdue first."""
        late = [loan for loan in self.loans if loan.due < today]
        return sorted(late, key=lambda loan: loan.due)
