import importlib
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from evo.cli import main
from evo.serve.grpc import PROTO
from evo.serve.service import Reply, RunRequest, Service, Update
from evo.serve.service.service import Listing
from tests.branches.repos import git
from tests.serve.kit import shop

COMMAND = [sys.executable, "-m", "evo", "grpc"]
SCALARS = {"string": "string", "integer": "int64", "number": "double", "boolean": "bool"}
OTHERWISE = {
    ("RunInfo", "budget"): "Limits",  # A map cannot hold `null`.
    ("Elite", "cell"): "map<string, google.protobuf.ListValue>",
}


def in_proto(schema):
    """The type of a field with this JSON schema."""
    match schema:
        case {"$ref": name} | {"anyOf": [{"$ref": name}, {"type": "null"}]}:
            return name.rpartition("/")[2]
        case {"anyOf": [inner, {"type": "null"}]}:
            return f"optional {in_proto(inner)}"
        case {"items": inner}:
            return f"repeated {in_proto(inner)}"
        case {"additionalProperties": inner}:
            return f"map<string, {in_proto(inner)}>"
    return SCALARS[schema["type"]]


@pytest.mark.parametrize("shape", [RunRequest, Reply, Listing, Update])
def test_the_proto_has_the_fields_of_the_services_shapes(shape):
    messages = dict(re.findall(r"^message (\w+) \{\n(.*?)^\}", PROTO.read_text(), re.M | re.S))
    whole = shape.model_json_schema()
    for name, schema in {shape.__name__: whole, **whole.get("$defs", {})}.items():
        written = {field: kind for kind, field in re.findall(r"^  (\w.*) (\w+) = \d+;", messages[name], re.M)}
        fields = schema["properties"].items()
        assert written == {key: OTHERWISE.get((name, key)) or in_proto(each) for key, each in fields}, name


def test_without_the_extra_it_says_how_to_install_that(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "grpc_tools", None)
    assert main(["grpc"]) == 2
    assert 'pip install ".[grpc]"' in capsys.readouterr().err


@pytest.fixture(scope="module")
def stubs(tmp_path_factory):
    """Made as docs/programs.md says."""
    out = tmp_path_factory.mktemp("stubs")
    options = [f"-I{PROTO.parent}", f"--python_out={out}", f"--grpc_python_out={out}"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *options, PROTO.name], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(out)
        return importlib.import_module("evo_pb2"), importlib.import_module("evo_pb2_grpc")


@contextmanager
def serving(stubs, *keys):
    import grpc

    with subprocess.Popen([*COMMAND, *keys], text=True, stdout=subprocess.PIPE) as process:
        try:
            address, token = (process.stdout.readline().strip().partition(": ")[2] for _ in range(2))
            options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
            with grpc.insecure_channel(address, options) as channel:
                stub = stubs[1].RunsStub(channel)

                def call(method, token=token, **fields):
                    kind = stubs[0].DESCRIPTOR.services_by_name["Runs"].methods_by_name[method].input_type
                    request = getattr(stubs[0], kind.name)(**fields)
                    metadata = [("authorization", token)] if token else []
                    return getattr(stub, method)(request, metadata=metadata, timeout=120)

                def refusal(method, **fields):
                    with pytest.raises(grpc.RpcError) as caught:
                        list(call(method, **fields))
                    return f"{caught.value.code().name} {caught.value.details()}"

                yield SimpleNamespace(call=call, refusal=refusal, process=process, address=address)
        finally:
            process.terminate()


def until_asked(updates):
    return next(each.run for each in updates if each.run.status == "waiting")


@pytest.mark.external
def test_the_official_client_drives_a_run_to_its_patch(stubs):
    shop()
    with serving(stubs, "strategy=team") as server:
        id_ = server.call("CreateRun", seed=3, budget={"candidates": 50}).id
        until_asked(server.call("StreamRun", id=id_))
        assert re.match("FAILED_PRECONDITION .* has not ended", server.refusal("GetPatch", id=id_))
        server.call("CancelRun", id=id_)
        assert list(server.call("StreamRun", id=id_))[-1].run.status == "stopped"
        server.call("ResumeRun", id=id_, budget={"candidates": 60})
        updates, answered = [], set()
        for update in server.call("StreamRun", id=id_, candidates=True):
            updates.append(update)
            if (key := update.run.question.key) and key not in answered:
                answered.add(key)
                server.call("AnswerRun", id=id_, reply={"key": key, "decision": "approve"})
        run = server.call("GetRun", id=id_)
        assert run == updates[-1].run
        assert (run.status, run.accepted, run.seed, len(answered)) == ("finished", True, 3, 2)
        assert (run.budget.candidates, run.budget.HasField("usd")) == (60, False)
        assert any(each.proposals for each in updates)
        assert not any(each.generations for each in server.call("StreamRun", id=id_, cursor=update.cursor))
        assert [each.id for each in server.call("ListRuns").runs] == [id_]
        assert "Mend shop/cart.py" in server.call("GetPlan", id=id_).text
        Path("found.patch").write_bytes(server.call("GetPatch", id=id_).content)
        git("apply", "found.patch")
        assert "amount += price" in Path("shop/cart.py").read_text()

        large = b"+caf\xe9\r\n" * 1_000_000
        Path(run.folder, "best.patch").write_bytes(large)
        assert server.call("GetPatch", id=id_).content == large


@pytest.mark.external
def test_a_search_streams_its_elites(stubs):
    shop()
    with serving(stubs) as server:
        updates = list(server.call("StreamRun", id=server.call("CreateRun").id, candidates=True))
    cells = [cell for update in updates for elite in update.elites for cell in elite.cell.values()]
    assert {tuple(map(type, each)) for each in cells} == {(float, str)}


@pytest.mark.external
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_stops_its_runs_and_their_streams_tell_of_that(stubs, number):
    shop(strategy="team")
    with serving(stubs) as server:
        updates = server.call("StreamRun", id=server.call("CreateRun").id)
        until_asked(updates)
        server.process.send_signal(number)
        assert list(updates)[-1].run.status == "stopped"
        assert server.process.wait(60) == 0
    assert [each.status for each in Service(Path("runs"), Path.cwd()).runs().runs] == ["stopped"]


@pytest.mark.external
def test_what_is_refused_has_its_status(stubs):
    with serving(stubs) as server:
        for method in stubs[0].DESCRIPTOR.services_by_name["Runs"].methods_by_name:
            for token in ("", "Bearer wrong"):
                assert server.refusal(method, token=token).startswith("UNAUTHENTICATED The token is missing")
        for method, fields, expected in [
            ("GetRun", {}, "NOT_FOUND There is no run ''"),
            ("StreamRun", {"id": "a"}, "NOT_FOUND There is no run 'a'"),
            ("CreateRun", {"task": ".."}, "INVALID_ARGUMENT task: .. is outside"),
            ("CreateRun", {"task": "é" * 4000}, "INVALID_ARGUMENT task: 'é"),
            ("CreateRun", {"strategy": "mine.Greedy"}, "INVALID_ARGUMENT strategy: "),
            ("CreateRun", {"budget": {"usd": float("nan")}}, "INVALID_ARGUMENT budget.usd: "),
            ("CreateRun", {"goal": "x" * 3_000_000}, "RESOURCE_EXHAUSTED"),
            ("AnswerRun", {"id": "a"}, "INVALID_ARGUMENT key: "),
        ]:
            assert server.refusal(method, **fields).startswith(expected)

        host, port = server.address.split(":")
        second = subprocess.run([*COMMAND, "--port", port], capture_output=True, text=True, timeout=60)
        assert (host, second.returncode) == ("127.0.0.1", 2)
        assert f"Cannot listen on port {port}" in second.stderr
    assert main(["grpc", "--port", "70000"]) == 2
