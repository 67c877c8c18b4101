# @package _global_
defaults:
  - shared/api@models
  - _self_

models:
  provider: anthropic
  fast:
    name: claude-haiku-5-5
    max_tokens: 8192
    reasoning_effort: low
  strong:
    name: claude-sonnet-5-5
    max_tokens: 8192
    reasoning_effort: low

budget:
  usd: 2.0
