tags: [python, easy, bug]
