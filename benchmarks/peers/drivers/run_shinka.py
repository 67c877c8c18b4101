"""Runs ShinkaEvolve."""

# mypy: disable-error-code="import-not-found, misc"

import random
from pathlib import Path

import numpy as np
from evaluator import JOB, PROGRAM
from shinka.core import EvolutionConfig, ShinkaEvolveRunner
from shinka.database import DatabaseConfig
from shinka.launch import LocalJobConfig


class Unclamped(ShinkaEvolveRunner):
    """As released, it cuts itself down to one worker on a machine with 2 cores."""

    def _validate_concurrency_settings(self, *wanted: int) -> tuple[int, ...]:
        return wanted[:3]


random.seed(JOB["seed"])
np.random.seed(JOB["seed"])
evolution = EvolutionConfig(
    task_sys_msg=JOB["goal"],
    num_generations=JOB["calls"] + 1,  # The start is one.
    llm_models=[f"local/stand-in@{JOB['url']}"],
    embedding_model=None,
    use_text_feedback=True,
    results_dir="out",
    # Proposals are then ready when a worker falls free.
    enable_controlled_oversubscription=True,
    proposal_target_mode="fixed",
    proposal_buffer_max=JOB["window"] - JOB["workers"],
)
Unclamped(
    evolution,
    LocalJobConfig(str(Path(__file__).with_name("shinka_evaluate.py")), python_executable=JOB["python"]),
    DatabaseConfig(),
    verbose=False,
    max_evaluation_jobs=JOB["workers"],
    max_proposal_jobs=JOB["window"],
    init_program_str=f"# EVOLVE-BLOCK-START\n{PROGRAM}# EVOLVE-BLOCK-END\n",
).run()
