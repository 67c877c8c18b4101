"""Weekly payslips for a bakery."""
