# @package _global_
# Does evolution solve more than simple baselines, for the same budget?
suite: core

budget:
  candidates: 100

sweep:
  usd: 50

hydra:
  sweeper:
    params:
      strategy: evolve,best_of_n,refine
      seed: range(5)
