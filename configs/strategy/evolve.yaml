_target_: evo.strategies.Evolve
islands: 1
measures: [tests, symptoms, size, files]
operators: [edit, repair, crossover, minimise]
greed: 0.3               # the share of edits that go straight to an island's best elite
inspirations: 2          # other elites shown in a prompt
repair_share: 0.3        # the chance of a repair, when an edit has gone wrong
migration_interval: 8    # proposals between migrations
migrants: 1              # elites that each island sends to the next
