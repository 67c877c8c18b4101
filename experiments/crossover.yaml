# @package _global_
# What is crossover worth on a task with independent faults?
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      strategy.operators: "[edit,repair,minimise],[edit,repair,crossover,minimise]"
      seed: 0,1,2
