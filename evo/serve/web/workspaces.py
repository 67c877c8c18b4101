"""The routes for the files of a run or of one of its tickets, and for a shell among them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI

from evo.serve.service import Service
from evo.serve.service.shape import Request
from evo.serve.service.workspaces import FileEntry, FileView, Output, Workspaces


class Command(Request):
    """A line for `sh`."""

    command: str
    ticket: str | None = None
    """By default it runs on the run's head."""


def routes(service: Service) -> APIRouter:
    """The workspaces are deleted when the application ends."""
    workspaces = Workspaces()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await workspaces.close()

    def folder_of(run: str) -> Path:
        return service.catalogue.folder(run)

    router, found = APIRouter(prefix="/runs/{run}", lifespan=lifespan), Depends(folder_of)

    @router.get("/files")
    async def list_files(folder: Annotated[Path, found], ticket: str = "") -> list[FileEntry]:
        """The files of a ticket's work; by default of the run's head."""
        return await workspaces.files(folder, ticket or None)

    @router.get("/file")
    async def get_file(folder: Annotated[Path, found], path: str, ticket: str = "") -> FileView:
        """One of those files, with its diff."""
        return await workspaces.file(folder, ticket or None, path)

    @router.post("/shell")
    async def run_command(folder: Annotated[Path, found], asked: Command) -> Output:
        """Run a command in a sandboxed copy of the work. It changes no patch."""
        return await workspaces.shell(folder, asked.ticket or None, asked.command)

    return router
