# @package _global_
defaults:
  - shared/api@models
  - _self_

models:
  provider: openai
  fast:
    name: gpt-6-luna
  strong:
    name: gpt-6.2-sol
    max_tokens: 8192

budget:
  usd: 2.0
