tags: [python, medium, feature]
