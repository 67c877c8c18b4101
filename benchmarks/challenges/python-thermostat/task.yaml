tags: [python, medium, bug, core]
