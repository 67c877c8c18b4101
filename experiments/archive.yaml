# @package _global_
# What is each part of the archive worth? Every variant changes one thing.
suite: core

budget:
  candidates: 100

sweep:
  usd: 50
  variants:
    - ""
    - strategy.measures=[size]
    - strategy.islands=4
    - strategy.greed=0
    - strategy.operators=[edit,repair,minimise]

hydra:
  sweeper:
    params:
      seed: range(5)
