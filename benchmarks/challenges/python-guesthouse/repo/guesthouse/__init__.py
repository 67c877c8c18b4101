"""The diary and the bills of a small guesthouse."""
