_target_: evo.strategies.Team
name: null                  # a named team keeps a charter and memories between jobs
engineers: [ada, ben, cy]   # NAME, or NAME:WHO to give one a tier or an agent
tickets: 6                  # the most in one plan
fixes: 2                    # further edits, while an engineer's work is refused, breaks a test or fails its own
returns: 2                  # how often one stage may send one ticket back; after that it is dropped
replans: 3                  # further plans, while tests fail or a score can rise
approval: null              # person or automatic; by default a person's on a plain repository
workflow:
  _target_: evo.strategies.teamwork.Standard
