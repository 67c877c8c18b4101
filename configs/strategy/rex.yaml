_target_: evo.strategies.Rex
confidence: 20
minimise: true
