tags: [python, medium, multi-file, core]
