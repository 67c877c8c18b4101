score: python -I score.py
editable: [/packing.py]
env: {OPENBLAS_NUM_THREADS: 1}
timeout: 150
tags: [python, hard, scored]
