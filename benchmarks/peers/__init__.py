"""evo beside OpenEvolve, ShinkaEvolve and GEPA, on the same work and against the same stand-in model."""
