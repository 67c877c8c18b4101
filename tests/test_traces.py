import contextlib
import os
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

import evo
from evo import journal
from evo.agents.tools.kit import ToolUse
from evo.cli.main import main
from evo.core.model import Message, Reply, Request, ToolCall, Usage
from evo.journal.records import Answer, Call, Generation, Header, Proposed, Question, Release, Reservation
from evo.models import ApiModel
from evo.tracking import traced, traces_otlp
from evo.tracking.traces import CONTENT
from tests.mlflow_server import mlflow_server
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, SHOP, endpoint, evo_command, records, task_folder, write

ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"
HEADER = Header(journal.FORMAT, "ab" * 16, "shop", "evolve", "small", 0, {}, {})
REQUEST = Request((Message("user", "Mend it."),), seed=1)
GENERATION = Generation(1, 8, 0, 0.0, 0.5, 1, 2, None, {})


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.status, self.requests = f"http://127.0.0.1:{self.server_port}", 200, []
        self.awake = threading.Event()
        self.awake.set()

    @property
    def spans(self):
        return [
            SimpleNamespace(raw=span, name=span.name, of=mapping(span.attributes), resource=group.resource)
            for _, _, body in self.requests
            for group in ExportTraceServiceRequest.FromString(body).resource_spans
            for scope in group.scope_spans
            for span in scope.spans
        ]

    def named(self, start):
        return [each for each in self.spans if each.name.startswith(start)]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.awake.wait()
        self.server.requests.append((self.path, self.headers, body))
        with contextlib.suppress(OSError):
            self.send_response(self.server.status)
            self.send_header("Content-Length", "0")
            self.end_headers()

    def log_message(self, *_):
        pass


def mapping(pairs):
    return {each.key: plain(each.value) for each in pairs}


def plain(value):
    if value.HasField("array_value"):
        return [plain(each) for each in value.array_value.values]
    if value.HasField("kvlist_value"):
        return mapping(value.kvlist_value.values)
    return getattr(value, value.WhichOneof("value"))


@pytest.fixture
def receiver(monkeypatch):
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(ENDPOINT, server.url)
        yield server
        server.awake.set()
        server.shutdown()


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Journals (place, record) pairs as one start of a run, and returns evo's warnings."""

    def run(entries, models=()):
        warnings = []
        monkeypatch.setattr("evo.tracking.traces.log.warning", lambda text, *of: warnings.append(text % of))
        with contextlib.closing(journal.Journal(tmp_path)) as book:
            book.append("run", HEADER.id, HEADER)
            with traced(book, HEADER, models):
                for place, record in entries:
                    book.append(place, os.urandom(8).hex(), record)
        return warnings

    return run


def refused(index):
    nothing = dict.fromkeys(("tier", "model", "reason", "candidate", "fitness", "score", "usd"))
    proposed = Proposed(index, 1, "edit", (), outcome="refused", diff="", gained=False, tokens=0, **nothing)
    return f"propose/{index}", proposed


def test_a_run_and_its_resume_are_one_trace_with_each_call_once_and_nothing_private(
    tmp_path, receiver, monkeypatch
):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-key=hush")
    unseen = (
        "import os\n\ndef test_unseen():\n    assert not [n for n in os.environ if n.startswith('OTEL')]\n"
    )
    task = task_folder(tmp_path, SHOP | {"tests/test_unseen.py": unseen}, goal="Mend the walrus.")
    replies = iter([FIX_CART, FIX_CART + FIX_TAX])
    provider = trace.get_tracer_provider()
    with StandIn(lambda _: next(replies)) as server:
        keys = [f"task={task}", *endpoint(server), "strategy=best_of_n", "window=1", "out=run"]
        assert main(["run", *keys, "budget.candidates=1"]) == 0
        result = evo.resume("run", budget={"candidates": 2})
        sent = len(receiver.spans)
        evo.resume("run")
    spans, (header,) = receiver.spans, records("run", Header)
    assert (result.solved, len(spans), trace.get_tracer_provider()) == (True, sent, provider)
    assert {each.raw.trace_id.hex() for each in spans} == {header.id}
    runs = receiver.named("invoke_workflow best_of_n")
    assert [each.of["evo.stop_reason"] for each in runs] == ["candidates", "solved"]
    assert mapping(runs[0].resource.attributes)["service.name"] == "evo"

    by_id = {each.raw.span_id: each for each in spans}
    for each in spans:
        if each not in runs:
            parent = by_id[each.raw.parent_span_id].raw
            assert parent.start_time_unix_nano <= each.raw.start_time_unix_nano <= each.raw.end_time_unix_nano
            assert each.raw.end_time_unix_nano <= parent.end_time_unix_nano
    calls = receiver.named("chat ")
    assert [by_id[each.raw.parent_span_id].of["evo.place"] for each in calls] == ["propose/0", "propose/1"]
    tokens = (sum(each.of[f"gen_ai.usage.{way}_tokens"] for each in calls) for way in ("input", "output"))
    assert tuple(tokens) == server.billed
    assert [each.of["gen_ai.request.model"] for each in calls] == [each["model"] for each in server.requests]
    assert (calls[0].raw.kind, calls[0].of["server.port"]) == (Span.SPAN_KIND_CLIENT, server.server_port)
    screened = [each for each in receiver.named("evaluate") if each.of["evo.place"] == "screen"]
    assert [by_id[each.raw.parent_span_id].name for each in screened] == ["propose"] * 2
    for path, headers, body in receiver.requests:
        assert (path, headers["x-key"]) == ("/v1/traces", "hush")
        assert not [word for word in (b"walrus", b"amount", b"hush") if word in body]


def test_each_job_of_a_sweep_is_a_trace_with_its_agent_and_mlflow_sends_nothing_itself(tmp_path, receiver):
    Path("evo.yaml").write_text("models: mine\nagents: {mine: {kind: cli, command: 'true {prompt}'}}")
    keys = [f"task={write(tmp_path, SHOP)}", "budget.candidates=1", "seed=0,1", "sweep.jobs=1"]
    done = evo_command("run", "-m", *keys, env={"OTEL_SERVICE_NAME": "lab"})
    assert done.returncode == 0, done.stderr
    runs = receiver.named("invoke_workflow")
    assert sorted(each.of["evo.seed"] for each in runs) == [0, 1]
    turns = receiver.named("invoke_agent mine")
    assert [(each.of["gen_ai.agent.name"], each.raw.kind) for each in turns] == [
        ("mine", Span.SPAN_KIND_INTERNAL)
    ] * 2
    assert len({each.raw.trace_id for each in receiver.spans}) == 2
    assert {mapping(each.resource.attributes)["service.name"] for each in receiver.spans} == {"lab"}
    assert {path for path, _, _ in receiver.requests} == {"/v1/traces"}


def test_with_no_endpoint_nothing_of_opentelemetry_is_loaded():
    code = "import sys, evo.experiment.conduct as c\nwith c.traced(None, None, ()): print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "evo.tracking.traces" in loaded
    assert "opentelemetry" not in loaded


def test_a_call_with_its_retries_is_one_span_and_one_that_never_succeeds_is_an_error(receiver, play):
    attempt, refusal = Reservation(Usage(900, 900), "flash"), Release("It quotes the walrus.")
    uncounted = Call("flash", REQUEST, Reply("A plan.", Usage(900, 900), confirmed=False))
    entries = [("plan/0", each) for each in (attempt, refusal, attempt, attempt, uncounted)]
    entries += [("review/0", attempt), ("review/0", refusal), ("propose/0", attempt)]
    assert not play(entries, [ApiModel("flash", "gemini")])
    good, *bad = receiver.named("chat flash")
    assert (good.of["evo.attempts"], good.of["gen_ai.provider.name"]) == (3, "gcp.gemini")
    assert "gen_ai.usage.input_tokens" not in good.of
    assert [each.of["error.type"] for each in bad] == ["provider_error", "no_reply"]
    assert {each.of["gen_ai.provider.name"] for each in bad} == {"gcp.gemini"}
    assert {each.raw.status.code for each in bad} == {Status.STATUS_CODE_ERROR}
    assert b"walrus" not in receiver.requests[0][2]


def test_a_step_that_talks_ends_with_a_generation_and_a_question_with_its_answer(receiver, play):
    entries = [("plan/0", Call("small", REQUEST, Reply(""))), ("plan/0", ToolUse("read", "{}", "code"))]
    entries += [("question/0", Question("Merge?")), ("generation/1", GENERATION), refused(0)]
    play([*entries, ("question/0", Answer("Yes."))])
    names = ["chat small", "execute_tool read", "plan", "propose", "question", "invoke_workflow evolve"]
    assert [each.name for each in receiver.spans] == names
    (question,), (step,) = receiver.named("question"), receiver.named("propose")
    assert question.raw.start_time_unix_nano < step.raw.end_time_unix_nano < question.raw.end_time_unix_nano


def test_prompts_and_replies_are_sent_on_request_whatever_bytes_they_hold(receiver, play, monkeypatch):
    monkeypatch.setenv(CONTENT, "SPAN_ONLY")
    read = ToolCall("1", "read", "{}")
    request = Request((Message("assistant", "", (read,)), Message("tool", "caf\udce9", (read,))), seed=1)
    assert not play([("plan/0", Call("small", request, Reply("Done.")))])
    (call,) = receiver.named("chat")
    assert [each["parts"] for each in call.of["gen_ai.input.messages"]] == [
        [{"type": "tool_call", "id": "1", "name": "read", "arguments": "{}"}],
        [{"type": "tool_call_response", "id": "1", "response": "caf\ufffd"}],
    ]
    assert call.of["gen_ai.output.messages"] == [
        {"role": "assistant", "parts": [{"type": "text", "content": "Done."}]}
    ]


@pytest.mark.parametrize(
    ("name", "value", "warning"),
    [
        ("OTEL_SDK_DISABLED", "TRUE", None),
        ("OTEL_TRACES_EXPORTER", "none", None),
        (ENDPOINT, "", None),
        ("OTEL_TRACES_EXPORTER", "zipkin", "only by OTLP"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "speaks only http/protobuf"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "127.0.0.1", "TRACES_ENDPOINT must be an address"),
        ("OTEL_PYTHON_EXPORTER_OTLP_HTTP_CREDENTIAL_PROVIDER", "missing", "did not get 2 of 2 spans"),
    ],
)
def test_a_setting_that_rules_traces_out_sends_nothing(receiver, play, monkeypatch, name, value, warning):
    monkeypatch.setenv(name, value)
    warnings = play([refused(0)])
    assert [warning in each for each in warnings] == ([True] if warning else [])
    assert not receiver.requests


def test_a_refusal_is_one_warning_that_quotes_no_secret(receiver, play, monkeypatch, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{receiver.url}/in?key=hush")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "Bearer hush")
    receiver.status = 401
    (warning,) = play([refused(0)])
    assert "status 401" in warning
    assert "hush" not in warning + caplog.text
    assert receiver.requests[0][0] == "/in?key=hush"


def test_a_hanging_receiver_is_given_up_on_and_every_lost_span_is_counted(receiver, play, monkeypatch):
    monkeypatch.setattr(traces_otlp, "PATIENCE", 0.2)
    monkeypatch.setattr(traces_otlp, "BACKLOG", 1)
    receiver.awake.clear()
    (warning,) = play(map(refused, range(1000)))
    assert "did not get 1001 of 1001 spans" in warning


def test_spans_beyond_the_backlog_are_dropped_aloud_and_the_run_s_own_is_kept(receiver, play, monkeypatch):
    monkeypatch.setattr(traces_otlp, "PERIOD", 600)
    monkeypatch.setattr(traces_otlp, "BACKLOG", 2)
    (warning,) = play(map(refused, range(600)))
    assert Counter(each.name for each in receiver.spans) == {"propose": 511, "invoke_workflow evolve": 1}
    assert "did not get 89 of 601 spans" in warning


@pytest.mark.external
def test_an_mlflow_server_takes_the_trace_and_reads_its_calls(tmp_path):
    from mlflow import MlflowClient

    with mlflow_server() as url, StandIn(lambda _: FIX_CART) as server:
        env = {ENDPOINT: url, "OTEL_EXPORTER_OTLP_HEADERS": "x-mlflow-experiment-id=0", CONTENT: "true"}
        keys = [f"task={write(tmp_path, SHOP)}", *endpoint(server), "out=run"]
        for budget in (1, 2):
            done = evo_command("run", *keys, f"budget.candidates={budget}", env=env)
            assert (done.returncode, "trace" in done.stderr) == (0, False), done.stderr
        stored = MlflowClient(url).get_trace(f"tr-{records('run', Header)[0].id}")
    calls = stored.search_spans(span_type="CHAT_MODEL")
    assert [each.outputs[0]["parts"][0]["content"] for each in calls] == [FIX_CART] * 2
    assert stored.info.token_usage["total_tokens"] == sum(server.billed)
    assert len(stored.search_spans(name="invoke_workflow evolve")) == 2
