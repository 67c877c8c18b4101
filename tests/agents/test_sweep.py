import json
from pathlib import Path

from evo.cli.main import main
from tests.agents.peers import MEND_CART, MEND_TAX, peer
from tests.standin import StandIn
from tests.tasks import FIX_CART, task_folder, write

MEND = "sed -i 's/-= price/+= price/' shop/cart.py; sed -i 's/amount - /amount + /' shop/tax.py"


def test_one_sweep_compares_a_cli_agent_an_acp_agent_and_a_bare_model(tmp_path):
    task, out = task_folder(tmp_path / "task"), tmp_path / "out"
    with StandIn(lambda _: FIX_CART) as server:
        agents = {
            "shell": {"kind": "cli", "command": ["sh", "-c", MEND]},
            "peer": {"kind": "acp", "command": peer("acp", *MEND_CART, *MEND_TAX, "--usd", "0.25")},
            "bare": {"kind": "model", "api_base": server.url, "price": [1, 2]},
        }
        write(Path.cwd(), {"evo.yaml": json.dumps({"agents": agents})})
        keys = "models=shell,peer,bare", "budget.candidates=1", "window=1", "review=none", "tracking=none"
        assert main(["run", "-m", f"task={task}", f"out={out}", "sweep.jobs=1", *keys]) == 0

    report = (out / "report.md").read_text()
    assert "| task | 0/1 | 1/1 | 1/1 |" in report
    for row in ("evolve, bare | 0.000", "evolve, peer | 0.250 / 0.250", "evolve, shell | unknown / unknown"):
        assert f"| {row}" in report
    for first, second in (("bare", "peer"), ("bare", "shell"), ("peer", "shell")):
        assert f"| evolve, {first} | evolve, {second} | 1 |" in report
