tags: [python, easy, compile]
