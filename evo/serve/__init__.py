"""evo for browsers and other programs: one service, and a thin face on it for each protocol."""
