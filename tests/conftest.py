from hypothesis import settings

settings.register_profile("evo", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("evo")
