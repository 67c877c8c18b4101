# @package _global_
# No model judges a model: the build, the tests, the type check and the linter alone decide.
defaults:
  - override /review: none

strategy:
  _target_: evo.strategies.Ratchet
  spikes: 3      # hypotheses that are tried side by side
  fixes: 1       # further edits for a spike that has not gained
  reverts: 5     # the circuit breaker: rounds in a row with no gain
  failed: []     # what earlier runs have tried in vain; evo auto fills it in

cascade:
  types:
    enabled: true
