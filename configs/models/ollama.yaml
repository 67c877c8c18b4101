defaults:
  - shared/api@_here_
  - _self_

provider: ollama
fast:
  name: qwen2.5-coder:7b
  max_tokens: 2048
