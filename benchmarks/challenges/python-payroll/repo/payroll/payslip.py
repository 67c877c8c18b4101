"""One person's week."""

from dataclasses import dataclass

from payroll.shifts import paid_minutes
from payroll.wages import gross_pay, pension


@dataclass(frozen=True)
class Payslip:
    minutes: int
    gross: int
    pension: int

    @property
    def net(self) -> int:
        return self.gross - self.pension


def payslip(shifts: list[str], hourly: int) -> Payslip:
    minutes = sum(paid_minutes(shift) for shift in shifts)
    gross = gross_pay(minutes, hourly)
    return Payslip(minutes, gross, pension(gross))
