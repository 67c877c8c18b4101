_target_: evo.strategies.Refine
minimise: true
