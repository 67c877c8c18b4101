# @package _global_
# Which router makes the most of a fast and a strong tier?
suite: core

budget:
  candidates: 100

sweep:
  usd: 50
  variants:
    - router=bandit,escalate,fixed
    - router=fixed router.strong_share=0,1

hydra:
  sweeper:
    params:
      seed: range(5)
