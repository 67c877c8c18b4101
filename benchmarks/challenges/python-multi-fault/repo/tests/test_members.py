from datetime import date

import pytest
from lending.members import Member


def test_age_goes_up_on_the_birthday():
    member = Member("Ines", date(2006, 5, 20))
    assert member.age(date(2024, 5, 19)) == 17
    assert member.age(date(2024, 5, 20)) == 18


def test_childhood_ends_at_eighteen():
    member = Member("Ines", date(2006, 5, 20))
    assert member.is_child(date(2024, 5, 19))
    assert not member.is_child(date(2024, 5, 20))


def test_part_payment_leaves_the_rest_owing():
    member = Member("Ravi", date(1980, 1, 1), owed=700)
    assert member.pay(250) == 0
    assert member.owed == 450


def test_overpayment_gives_change():
    member = Member("Ravi", date(1980, 1, 1), owed=325)
    assert member.pay(500) == 175
    assert member.owed == 0


def test_payment_must_be_positive():
    with pytest.raises(ValueError, match="positive"):
        Member("Ravi", date(1980, 1, 1)).pay(0)
