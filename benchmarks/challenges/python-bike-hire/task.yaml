score: python -I score.py
editable: [/billing.py]
tags: [python, medium, scored]
