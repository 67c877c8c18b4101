_target_: evo.operators.Static
method: weighted_borda
weights:
  fitting: 4
  lint: 2
  complexity: 1
  size: 1
