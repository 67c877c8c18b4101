"""The front desk of a small library."""
