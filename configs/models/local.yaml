# @package _global_
# A GGUF model on llama.cpp, in evo's own process. A tier whose name is null is left out.
models:
  fast: &tier
    _target_: evo.models.LocalModel
    name: HuggingFaceTB/SmolLM2-1.7B-Instruct
    max_tokens: 512
    temperature: 1.0
    context: 4096
    threads: null
    format: function
    weight: 1
    pool: []
  strong:
    <<: *tier
    name: null
