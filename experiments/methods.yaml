# @package _global_
# Which of the eight methods solves most, for the same dollars?
# The simulated model lies in benchmarks/, so run this in a clone, as `python -m evo run experiment=methods`.
defaults:
  - override /models: simulated

agents:
  simulated:
    _target_: benchmarks.methods.Simulated

suite: core
window: 8

budget:
  candidates: 100
  usd: 0.5

sweep:
  usd: 120

hydra:
  sweeper:
    params:
      strategy: evolve,best_of_n,refine,rex,ensemble,council,ratchet,team
      seed: range(3)
