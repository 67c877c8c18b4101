_target_: evo.routing.Escalate
patience: 8
