defaults:
  - evolve@evolve
  - _self_

_target_: evo.strategies.Ensemble
planners: 3          # 0 skips planning
debate_rounds: 0     # rounds in which the planners criticise and revise their plans
choice: vote         # who picks the plan: vote, judge or first
executors: 4
fixes: 3             # further edits for each executor while lint or tests fail
refinements: 3       # rounds from the best so far, while it fails or the reviewers doubt it
confidence: 0.7      # the mean rating, from 0 to 1, below which the reviewers doubt
minimise: true
then_evolve: false   # spend what is left on `evolve`, seeded with the executors' results
