tags: [python, easy, bug, core]
