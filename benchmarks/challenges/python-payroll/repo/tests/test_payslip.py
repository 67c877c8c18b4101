from payroll.payslip import Payslip, payslip


def test_a_saturday_job_pays_no_pension():
    assert payslip(["08:00-12:00"], 1200) == Payslip(240, 4800, 0)


def test_an_ordinary_week():
    assert payslip(["06:00-14:00"] * 5, 1200).net == 43_350


def test_a_week_with_overtime():
    assert payslip(["06:00-14:30"] * 5, 1200).gross == 49_200
