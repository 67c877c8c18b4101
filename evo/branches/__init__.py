"""A run's patch on a branch of the user's repository, and from there into their own."""
