_target_: evo.strategies.BestOfN
minimise: true
