tags: [python, hard, multi-file]
