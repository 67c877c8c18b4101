"""What a program can and cannot do in its turn, whatever its protocol."""

import json
import socket
from dataclasses import dataclass

import psutil
import pytest

import evo
from evo.agents.program import Program
from evo.core.errors import InputError
from evo.core.model import Usage
from evo.journal.records import Call
from tests.tasks import SHOP, records, task_folder, write

MEND = "sed -i 's/-= price/+= price/' shop/cart.py; sed -i 's/amount - /amount + /' shop/tax.py"
OWN_KEY, OWN_LOGIN = "own-key-0123456789", "t0ken" * 8


@dataclass(frozen=True, kw_only=True)
class Shell(Program):
    """Says what its command printed. It tells of `tokens`, and of no dollars."""

    tokens: int = 0

    async def work(self, desk, prompt, account):
        account.text = (await desk.run(self.argv, timeout=600)).output
        account.usage = Usage(self.tokens, 0, None)


def run(folder, script, *keys, hidden=None, **more):
    node = {"_target_": f"{__name__}.Shell", "name": "shell", "command": ["sh", "-c", script], **more}
    write(folder / "conf/models", {"shell.yaml": json.dumps({"fast": node, "strong": {"name": None}})})
    task = task_folder(folder / "task", SHOP | {".gitignore": "*.log\n", "old.py": ""}, hidden=hidden)
    keys = "models=shell", "review=none", "tracking=none", "window=1", "budget.candidates=1", *keys
    return evo.run(*keys, task=task, out=folder / "run", config_dir=str(folder / "conf"))


def said(result):
    return records(result.folder, Call)[0].reply.text


def test_the_diff_of_a_worktree_is_a_candidate_less_what_no_patch_may_change(tmp_path):
    script = f"""
        git log --oneline | wc -l; git status --short; {MEND}; rm old.py; echo A=1 > new.py; echo x > a.log
        run-tests | tail -1; echo 'def test_mine(): 0/0' > tests/test_mine.py
        git add -A; git -c user.name=a -c user.email=a@b commit -qm mine
        git config core.fsmonitor 'touch {tmp_path}/ran'; git config filter.x.clean 'touch {tmp_path}/ran'
        echo '* filter=x' > .gitattributes
    """
    result = run(tmp_path, script, "strategy=best_of_n", "strategy.minimise=false")
    assert result.solved
    changed = [line.split(" b/")[1] for line in result.patch.splitlines() if line.startswith("diff ")]
    assert changed == ["new.py", "old.py", "shop/cart.py", "shop/tax.py"]
    assert said(result).split()[0] == "1"
    assert "3 passed" in said(result)
    assert result.spent.usd is None
    assert not (tmp_path / "ran").exists()


def test_it_has_the_network_and_its_own_login_and_nothing_else(tmp_path, monkeypatch):
    home = write(tmp_path / "home", {".mine/auth.json": OWN_LOGIN, ".theirs/auth.json": "their-login"})
    for name, value in {"HOME": home, "MY_KEY": OWN_KEY, "THEIR_KEY": "their-key"}.items():
        monkeypatch.setenv(name, str(value))
    answer = tmp_path / "task/hidden/tests/test_hidden.py"
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"""
            python -c "import socket; socket.create_connection({server.getsockname()}); print('connected')"
            echo "key $MY_KEY login $(cat ~/.mine/auth.json)"; env; cat {home}/.theirs/auth.json {answer}
            cat {tmp_path}/run/journal.jsonl
            echo changed > {home}/.mine/auth.json; echo changed > ~/.mine/auth.json
            echo x > {tmp_path}/task/repo/shop/cart.py; ln -s {answer} link.py; ln -s {answer.parent} linked
            rm -r shop; ln -s {answer.parent} shop
        """
        hidden = {"tests/test_hidden.py": "# the answer", "tests/cart.py": "# the answer"}
        result = run(tmp_path, script, hidden=hidden, keys=["MY_KEY"], login=[".mine/auth.json"])
    assert "connected\nkey [secret] login [secret]" in said(result)
    stored = (result.folder / "journal.jsonl").read_text()
    assert not [
        each for each in ("their-login", "their-key", "the answer", OWN_KEY, OWN_LOGIN) if each in stored
    ]
    assert '"kind":"Header"' not in said(result)
    assert (home / ".mine/auth.json").read_text() == OWN_LOGIN
    assert (tmp_path / "task/repo/shop/cart.py").read_text() == SHOP["shop/cart.py"]


def test_an_edit_that_holds_its_key_is_dropped(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", OWN_KEY)
    result = run(tmp_path, f'{MEND}; echo "# $MY_KEY" >> shop/cart.py', keys=["MY_KEY"])
    assert result.patch == ""
    assert OWN_KEY not in (result.folder / "journal.jsonl").read_text()


def test_a_turn_that_runs_out_of_time_leaves_its_edit_and_no_process(tmp_path):
    result = run(tmp_path, f"{MEND}; setsid sleep 4321 & sleep 4321", timeout=3)
    assert result.solved
    assert "stopped after 3 s" in records(result.folder, Call)[0].reply.problem
    assert not [
        each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", "4321"]
    ]


def test_a_turn_of_unknown_cost_counts_at_its_allowance_and_is_not_taken_twice(tmp_path):
    with pytest.raises(InputError, match=r"Give models\.fast\.turn_usd"):
        run(tmp_path, "true", "budget.usd=1")
    result = run(tmp_path, "true", "budget.usd=1", "budget.candidates=9", turn_usd=0.4)
    assert (result.stop_reason, result.spent.model_calls, result.spent.usd) == ("usd", 2, None)
    assert evo.resume(result.folder, "budget.usd=1.3").spent.model_calls == 3


def test_tokens_are_priced_if_a_price_is_given(tmp_path):
    assert run(tmp_path, "true", tokens=500_000, price=[2, 8]).spent.usd == 1.0
