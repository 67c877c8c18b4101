"""Runs OpenEvolve, which also loads this file as its evaluator."""

# mypy: disable-error-code=import-not-found

from pathlib import Path

import evaluator
from evaluator import JOB, PROGRAM
from openevolve import run_evolution
from openevolve.config import Config
from openevolve.evaluation_result import EvaluationResult


def evaluate(program_path: str) -> EvaluationResult:
    """OpenEvolve shows the artifacts to the model."""
    score, said = evaluator.evaluate(Path(program_path).read_text())
    return EvaluationResult(metrics={"combined_score": score}, artifacts={"pytest": said})


if __name__ == "__main__":
    settings = {
        "random_seed": JOB["seed"],
        "max_code_length": 2 * len(PROGRAM) + 10_000,  # By default it drops programs over 10,000 characters.
        "llm": {"api_base": JOB["url"], "api_key": "none", "models": [{"name": "stand-in"}]},
        "prompt": {"system_message": JOB["goal"]},
        "database": {"random_seed": JOB["seed"]},
        "evaluator": {"parallel_evaluations": JOB["workers"]},
    }
    start = Path(JOB["repo"]) / JOB["path"]
    run_evolution(start, __file__, Config.from_dict(settings), iterations=JOB["calls"], output_dir="out")
