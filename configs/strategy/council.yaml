_target_: evo.strategies.Council
members: [pragmatist, sceptic, architect]
rounds: 3
style: standard
early_stop: true
history_tokens: 250
fixes: 2
patience: 10
minimise: true
