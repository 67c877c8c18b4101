"""The routes for runs."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Header, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent

from evo.serve.service import Limits, NotFoundError, Reply, RunInfo, RunRequest, Service
from evo.serve.service.candidates import CandidateInfo
from evo.serve.service.comparison import Comparison
from evo.serve.service.options import Options
from evo.serve.service.patches import Finalist
from evo.serve.service.service import Listing
from evo.serve.service.talk import Talk


def reading(service: Service) -> APIRouter:
    """Those that change nothing."""
    router = APIRouter()

    def known(run: str) -> None:
        """Once a stream has begun, it is too late for a 404."""
        service.require(run)

    @router.get("/options")
    def get_options() -> Options:
        """What a new run can be given."""
        return service.options()

    @router.get("/runs")
    def list_runs() -> Listing:
        """All runs in the served folders."""
        return service.runs()

    @router.get("/comparison")
    def compare_runs(ids: Annotated[list[str], Query(alias="id", default_factory=list)]) -> Comparison:
        """The tables and curves of these runs, or of all in these folders; by default of all."""
        return service.compare(ids)

    @router.get("/runs/{run}")
    def get_run(run: str) -> RunInfo:
        """How a run stands."""
        return service.run(run)

    @router.get("/runs/{run}/events", response_class=EventSourceResponse, dependencies=[Depends(known)])
    async def follow_run(
        run: str,
        cursor: str | None = None,
        last_event_id: Annotated[str | None, Header()] = None,
        candidates: bool = False,
    ) -> AsyncIterator[ServerSentEvent]:
        """Updates as server-sent events, until the run is no longer live. An event's id is its cursor."""
        with suppress(NotFoundError):  # It was deleted meanwhile, which the next request is told.
            async for update in service.follow(run, last_event_id or cursor, candidates=candidates):
                yield ServerSentEvent(raw_data=update.model_dump_json(), id=update.cursor)

    @router.get("/runs/{run}/candidates/{index}")
    def get_candidate(run: str, index: int) -> CandidateInfo:
        """A proposal's diff, prompt, reply, tests and votes."""
        return service.candidate(run, index)

    @router.get("/runs/{run}/talk")
    def get_talk(run: str) -> Talk:
        """A run's plan, debate and board."""
        return service.talk(run)

    return router


def acting(service: Service) -> APIRouter:
    """Those that start, stop and answer runs, and take their patches."""
    router = APIRouter()

    @router.post("/runs", status_code=201)
    def start_run(request: RunRequest) -> RunInfo:
        """Start a run. The same request leads to the same run."""
        return service.start(request)

    @router.post("/runs/{run}/stop")
    def stop_run(run: str) -> RunInfo:
        """Ask a run to stop. It can be resumed."""
        return service.stop(run)

    @router.post("/runs/{run}/resume")
    def resume_run(run: str, budget: Annotated[Limits, Body(default_factory=Limits)]) -> RunInfo:
        """Continue a run, with a raised budget if one is given."""
        return service.resume(run, budget)

    @router.post("/runs/{run}/answer")
    def answer_question(run: str, reply: Reply) -> RunInfo:
        """Answer a run's question, or decide on a merge."""
        return service.answer(run, reply)

    @router.get("/runs/{run}/finalists")
    def list_finalists(run: str) -> list[Finalist]:
        """The patches of a run that has ended."""
        return service.finalists(run)

    @router.post("/runs/{run}/finalists/{number}/pick", status_code=204)
    def pick_finalist(run: str, number: int) -> None:
        """Choose the patch to fetch or apply."""
        service.pick(run, number)

    @router.get(
        "/runs/{run}/patch", response_class=Response, responses={200: {"content": {"text/x-diff": {}}}}
    )
    def get_patch(run: str) -> Response:
        """The chosen patch, byte for byte, for `git apply`."""
        return Response(service.patch(run), media_type="text/x-diff")

    @router.post("/runs/{run}/apply")
    def apply_patch(run: str) -> dict[str, str]:
        """Put the chosen patch on a new branch, and give that as `branch`. No file of yours changes."""
        return {"branch": service.apply(run)}

    return router
