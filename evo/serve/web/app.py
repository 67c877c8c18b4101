"""The application: the page, the routes, and errors as HTTP has them."""

from importlib import metadata
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from evo.core.errors import EvoError, InputError
from evo.serve.service import NotFoundError
from evo.serve.service.shape import Shape, Text, explain
from evo.serve.web.guard import ASSETS, Guard

MAX_BODY = 2_000_000
_PAGE = Path(__file__).with_name("page")


class Problem(Shape):
    """An error."""

    detail: Text
    """Its cause and its remedy."""


def make_app(token: str, *routers: APIRouter) -> FastAPI:
    """The page at /, and `routers` beneath /api."""
    app = FastAPI(
        title="evo",
        version=metadata.version("evo-search"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's own pages load their scripts from the network.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"auto_configure": False},  # Or an OTLP endpoint would get each address, token and all.
    )
    described = Depends(HTTPBearer(auto_error=False))  # For the OpenAPI description: `Guard` does the work.
    for router in routers:
        app.include_router(
            router, prefix="/api", dependencies=[described], responses={"4XX": {"model": Problem}}
        )
    app.mount(ASSETS, StaticFiles(directory=_PAGE))
    app.add_api_route("/", lambda: FileResponse(_PAGE / "index.html"), include_in_schema=False)
    for kind in (EvoError, RequestValidationError, OSError):
        app.add_exception_handler(kind, _problem)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY)
    app.add_middleware(Guard, token=token)
    return app


def _problem(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        error = InputError(explain(each | {"loc": each["loc"][1:]} for each in error.errors()))
    elif isinstance(error, OSError):  # A run's files can be deleted or locked at any moment.
        error = EvoError(f"Cannot use {error.filename or 'a file'}: {error.strerror}.")
    status = 404 if isinstance(error, NotFoundError) else 400 if isinstance(error, InputError) else 409
    return JSONResponse(Problem(detail=str(error)).model_dump(), status)
