_target_: evo.operators.Panel
method: weighted_borda
finalists: 4
from_goal: null
min_confidence: 0.5
weights:
  correctness: 4
  completeness: 2
  risk: 2
  quality: 1
