# @package _global_
# A repair engine with no language model in it. Its candidates cost no money, so it gets more of them.
defaults:
  - override /review: static

models:
  fast:
    _target_: evo.agents.OfflineAgent
    wide: false
  strong:
    _target_: evo.agents.OfflineAgent
    wide: true

budget:
  candidates: 2000
