tags: [python, medium, multi-file]
