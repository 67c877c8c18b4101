"""Household accounts, kept from a bank's exports."""
