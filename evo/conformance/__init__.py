"""The checks that every strategy has to pass, for evo's own and for yours."""
