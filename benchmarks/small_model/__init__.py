"""The four strategies at equal budgets, with a real small model."""
