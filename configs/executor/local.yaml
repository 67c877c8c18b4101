_target_: evo.evaluation.LocalExecutor
