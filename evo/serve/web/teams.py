"""The routes for named teams."""

from fastapi import APIRouter

from evo.serve.teams import Job, TeamInfo, TeamService, Wish


def routes(service: TeamService) -> APIRouter:
    """No request makes a team, or changes its repositories or keys."""
    router = APIRouter(prefix="/teams")

    @router.get("")
    def list_teams() -> list[TeamInfo]:
        """All named teams."""
        return service.teams()

    @router.get("/{name}")
    def get_team(name: str) -> TeamInfo:
        """A team, with its jobs."""
        return service.team(name)

    @router.post("/{name}/jobs", status_code=201)
    def give_wish(name: str, wish: Wish) -> Job:
        """Give a team a job. It waits until the team is at work."""
        return service.wish(name, wish)

    @router.post("/{name}/jobs/{job}/cancel")
    def cancel_job(name: str, job: str) -> Job:
        """Give a job up. Its run stops."""
        return service.cancel(name, job)

    @router.post("/{name}/jobs/{job}/retry")
    def retry_job(name: str, job: str) -> Job:
        """Queue a stopped or failed job again. Its run goes on where it was."""
        return service.retry(name, job)

    return router
