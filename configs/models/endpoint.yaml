# Any OpenAI-compatible server. Give models.api_base and models.fast.name.
defaults:
  - shared/api@_here_
  - _self_

provider: endpoint
fast: &key
  key_variable: EVO_API_KEY
  key_required: false
strong: *key
