"""Runs GEPA's `optimize_anything`."""

# mypy: disable-error-code=import-not-found

import json
import math
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import evaluator
from evaluator import JOB, PROGRAM
from gepa.optimize_anything import EngineConfig, GEPAConfig, ReflectionConfig, optimize_anything
from gepa.strategies.proposal_sampling import IndependentSampling

Messages = list[dict[str, str]]


class Client:
    """GEPA's own client needs litellm, which is slow to load, and sends at most ten calls at once."""

    total_cost = 0.0

    def __call__(self, prompt: str | Messages) -> str:
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        url = urlsplit(JOB["url"])
        connection = HTTPConnection(url.netloc)
        connection.request("POST", f"{url.path}/chat/completions", json.dumps({"messages": messages}))
        return str(json.load(connection.getresponse())["choices"][0]["message"]["content"])

    def batch_complete(self, prompts: list[Messages]) -> list[str]:
        with ThreadPoolExecutor(len(prompts)) as pool:
            return list(pool.map(self, prompts))


def evaluate(candidate: str) -> tuple[float, dict[str, str]]:
    """GEPA shows the second part to the model."""
    score, said = evaluator.evaluate(candidate)
    return score, {"pytest": said}


engine = EngineConfig(
    run_dir="out",
    seed=JOB["seed"],
    use_cloudpickle=False,
    max_candidate_proposals=math.ceil(JOB["calls"] / JOB["window"]),  # It counts batches.
    sampling_strategy=IndependentSampling(JOB["window"]),
    max_workers=JOB["workers"],
    cache_evaluation=True,  # Or it tests each parent again.
)
config = GEPAConfig(engine=engine, reflection=ReflectionConfig(reflection_lm=Client()))
optimize_anything(PROGRAM, evaluator=evaluate, objective=JOB["goal"], config=config)
