_target_: evo.operators.Panel
method: weighted_borda
finalists: 4
weights:
  correctness: 4
  completeness: 2
  risk: 2
  quality: 1
