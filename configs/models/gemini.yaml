# @package _global_
defaults:
  - shared/api@models
  - _self_

models:
  provider: gemini
  fast:
    name: gemini-3.5-flash-lite
  strong:
    name: gemini-3.8-flash
    max_tokens: 8192

budget:
  usd: 2.0
