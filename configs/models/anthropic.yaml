# @package _global_
defaults:
  - shared/api@models
  - _self_

models:
  provider: anthropic
  fast:
    name: claude-haiku-5-5
  strong:
    name: claude-sonnet-5-5
    max_tokens: 8192

budget:
  usd: 2.0
