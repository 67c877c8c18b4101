tags: [python, hard, feature]
