# @package _global_
# Twice the candidates, all from the strong tier. The search goes on after a pass, so that reviewers have a choice.
defaults:
  - override /router: fixed

profile: max_quality
router:
  strong_share: 1.0
stop: budget

relative:
  times:
    budget.candidates: 2
    review.finalists: 2
  swap:
    models.strong.reasoning_effort: {low: medium}
