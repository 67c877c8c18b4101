tags: [python, medium, compile]
