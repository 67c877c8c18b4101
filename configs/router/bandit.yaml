_target_: evo.routing.Bandit
memory: 0.98
