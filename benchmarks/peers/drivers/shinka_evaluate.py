"""The script that ShinkaEvolve starts for each candidate, with `--program_path FILE --results_dir FOLDER`."""

# mypy: disable-error-code=import-not-found

import json
import sys
from pathlib import Path

from evaluator import evaluate

program, results = map(Path, sys.argv[2::2])
score, said = evaluate(program.read_text())
(results / "metrics.json").write_text(json.dumps({"combined_score": score, "text_feedback": said}))
# Only a "correct" program is ranked by its score, so one that passes some tests must count as correct.
(results / "correct.json").write_text(json.dumps({"correct": score > 0}))
