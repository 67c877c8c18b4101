# @package _global_
defaults:
  - shared/api@models
  - _self_

models:
  provider: gemini
  fast:
    name: gemini-3.5-flash-lite
    max_tokens: 8192
    reasoning_effort: low
  strong:
    name: gemini-3.8-flash
    max_tokens: 8192
    reasoning_effort: low

budget:
  usd: 2.0
