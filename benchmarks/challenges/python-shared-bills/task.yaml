tags: [python, medium, trap, core]
