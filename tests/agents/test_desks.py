"""What a program can and cannot do in its turn, whatever its protocol."""

import json
import socket
import subprocess
from dataclasses import dataclass

import psutil
import pytest

import evo
from evo.agents.access import Access
from evo.agents.program import Program
from evo.core.errors import EvoError, InputError, ProviderError
from evo.core.model import Usage
from evo.journal.records import Call, Reservation
from tests.tasks import SHOP, records, task_folder, write

MEND = "sed -i 's/-= price/+= price/' shop/cart.py; sed -i 's/amount - /amount + /' shop/tax.py"
OWN_KEY, OWN_LOGIN = "own-key-0123456789", "t0ken" * 8
GIVES_UP = 77


@dataclass(frozen=True, kw_only=True)
class Shell(Program):
    """Says what its command printed. It tells of `tokens`, and of no dollars."""

    tokens: int = 0

    async def work(self, desk, prompt, account):
        finished = await desk.run(self.argv, timeout=600)
        if finished.status == GIVES_UP:
            raise ProviderError("The provider is down.", maybe_billed=True)
        account.text = finished.output
        account.usage = Usage(self.tokens, 0, None)


def run(folder, script, *keys, hidden=None, files=None, **more):
    node = {"_target_": f"{__name__}.Shell", "name": "shell", "command": ["sh", "-c", script], **more}
    write(folder / "conf/models", {"shell.yaml": json.dumps({"fast": node, "strong": {"name": None}})})
    files = SHOP | {".gitignore": "*.log\n", "old.py": ""} | (files or {})
    task = task_folder(folder / "task", files, hidden=hidden)
    subprocess.run("git init -q && git add -Af", shell=True, cwd=task / "repo", check=True)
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


def test_odd_files_come_through_and_what_is_left_out_is_named(tmp_path):
    files = {"kept.log": "a\n", "dos.txt": "a\r\nb\r\n", "unix.txt": "a\r\n", "old.bin": b"\0a", "tool": "a"}
    script = f"""
        {MEND}; echo b > kept.log; printf 'a\\nc\\n' > dos.txt; echo a > unix.txt; printf '\\0\\377' > old.bin
        mv old.py 'né w.py'; rm tool; mkdir tool; echo b > tool/part; chmod +x shop/__init__.py
        printf '\\0' > a.out; seq 400000 > large.txt; echo >> tests/test_tax.py
    """
    result = run(tmp_path, script, "strategy=best_of_n", "strategy.minimise=false", files=files)
    assert result.solved
    repo = tmp_path / "task/repo"
    subprocess.run(["git", "apply", result.folder / "best.patch"], cwd=repo, check=True)
    expected = {"kept.log": b"b\n", "dos.txt": b"a\r\nc\r\n", "unix.txt": b"a\n", "old.bin": b"\0\xff"}
    expected |= {"né w.py": b"", "tool/part": b"b\n"}
    assert {path: (repo / path).read_bytes() for path in expected} == expected
    assert not [path for path in ("old.py", "a.out", "large.txt") if (repo / path).exists()]
    notes = records(result.folder, Call)[0].reply.actions
    assert [each.split()[2] for each in notes] == ["a.out:", "large.txt:", "tests/test_tax.py:"]


def test_an_outage_late_in_a_turn_loses_no_edit_and_one_before_any_stops_the_run(tmp_path):
    result = run(tmp_path / "late", f"{MEND}; exit {GIVES_UP}")
    assert result.solved
    assert "The provider is down." in records(result.folder, Call)[0].reply.problem
    with pytest.raises(EvoError, match="The provider is down"):
        run(tmp_path / "early", f"exit {GIVES_UP}")


def test_a_turn_that_is_cut_off_is_not_free(tmp_path):
    result = run(tmp_path, "sleep 600", "budget.minutes=0.001")
    while not records(result.folder, Reservation):
        result = evo.resume(result.folder, f"budget.minutes={(result.spent.seconds + 2) / 60}")
    assert (result.stop_reason, result.spent.usd) == ("minutes", None)
    assert evo.load(result.folder).runs["usd"].isna().all()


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


def test_a_script_in_a_folder_called_bin_does_not_open_what_lies_beside_that(tmp_path):
    files = write(tmp_path / "dotfiles", {"bin/agent": "#!/bin/sh\n", "keys": ""})
    (files / "bin/agent").chmod(0o755)
    assert files not in Access(command=str(files / "bin/agent")).folders
