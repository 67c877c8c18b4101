# @package _global_
# A quarter of the candidates, fewer under way when one passes, and the strong tier only after a stall.
defaults:
  - override /router: escalate

profile: cheap

relative:
  times:
    budget.candidates: 0.25
    window: 0.5
    review.finalists: 0.5
