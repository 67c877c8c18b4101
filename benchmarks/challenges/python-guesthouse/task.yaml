tags: [python, hard, multi-file, core]
