# Every key of `evo run`, with its default. docs/configuration.md explains them.
defaults:
  - _self_
  - router: bandit
  - review: panel
  - executor: local
  - models: offline
  - strategy: evolve  # After `review` and `models`, so that it can have the last word on the review.
  - optional models/shared@strategy: ${models}_${strategy}
  - evo_yaml_under_profile  # These two are no files: evo.experiment.layers makes them of evo.yaml.
  - profile: null
  - evo_yaml_over_profile
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

task: python-multi-fault
suite: null
goal: null
test: null
start: null
out: null

seed: 0
window: 8
workers: null
stop: null
sandbox: auto
tracking: mlflow
ci: false

agents: {}
roles:
  plan: null
  test: null
  review: null
  judge: null

plan:
  text: null
  author: null
  only: false

wish:
  reproduce: auto
  attempts: 3

knowledge: null
retrieval:
  store: embedded
  model: Xenova/all-MiniLM-L6-v2
  tokens: 1200

budget:
  candidates: 100
  usd: null
  tokens: null
  minutes: null

sweep:
  jobs: null
  usd: null
  variants: []
  dry_run: false

retry:
  times: 7
  first_wait: 1.0

prompts:
  dir: null
  tokens: 1800

cascade:
  syntax:
    _target_: evo.evaluation.Syntax
  lint:
    _target_: evo.evaluation.Lint
    timeout: 300
  types:
    _target_: evo.evaluation.Types
    enabled: false
    timeout: 300
  tests:
    _target_: evo.evaluation.Tests
    shortcut: covering
  score:
    _target_: evo.evaluation.Score
    timeout: 300

hydra:
  output_subdir: null
  job:
    chdir: false
  sweep:
    dir: runs
    subdir: .hydra
