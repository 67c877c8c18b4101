# @package _global_
# The eight methods with the real local model, on three easy tasks, for the same tokens.
# The methods that talk get fewer seats and rounds, or they would spend all before their first edit.
defaults:
  - override /models: local

window: 2

models:
  fast:
    max_tokens: 400

prompts:
  tokens: 300

budget:
  candidates: null
  tokens: 10000

sweep:
  variants:
    - strategy=evolve,best_of_n,refine,rex
    - strategy=ensemble strategy.planners=2 strategy.executors=2
    - strategy=council strategy.members=[pragmatist,sceptic] strategy.rounds=1
    - strategy=ratchet strategy.spikes=2
    - strategy=team strategy.tickets=2

hydra:
  sweeper:
    params:
      task: python-league,python-parking,python-recipes
