# @package _global_
defaults:
  - shared/api@models
  - _self_

models:
  provider: openai
  fast:
    name: gpt-6-luna
    max_tokens: 8192
    reasoning_effort: low
  strong:
    name: gpt-6.2-sol
    max_tokens: 8192
    reasoning_effort: low

budget:
  usd: 2.0
