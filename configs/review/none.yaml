_target_: evo.operators.NoReview
