# @package _global_
# A repair engine with no language model in it. Its candidates cost no money, so it gets more of them.
defaults:
  - override /review: static
  # The strong tier's mutations include the fast tier's, in one order, so a stalled search stays with it.
  - override /router: escalate

models:
  fast:
    _target_: evo.agents.OfflineAgent
    wide: false
  strong:
    _target_: evo.agents.OfflineAgent
    wide: true

# It makes many mutations, and learns nothing from what one breaks.
cascade:
  tests:
    shortcut: failing

budget:
  candidates: 2000
