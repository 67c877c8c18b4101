# @package _global_
# Evaluations on a running Ray cluster; docs/clusters.md explains the keys.
executor:
  _target_: evo.evaluation.ray.RayExecutor
  address: auto
  patience: 120

# The most CPUs that the run takes, of those that are free.
workers: ${window}
