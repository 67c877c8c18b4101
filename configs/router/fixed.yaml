_target_: evo.routing.Fixed
strong_share: 0.2
