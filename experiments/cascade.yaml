# @package _global_
# What does each cheap stage of the cascade save? Every variant leaves one out.
suite: core

budget:
  candidates: 100

sweep:
  usd: 50
  variants:
    - ""
    - cascade.lint=null
    - cascade.syntax=null
    - cascade.tests.shortcut=none

hydra:
  sweeper:
    params:
      seed: range(5)
