"""Teams that stay: their wishes are files, and one server in the background has them carried out."""

from evo.serve.teams.service import Job, TeamInfo, TeamService, Wish

__all__ = ["Job", "TeamInfo", "TeamService", "Wish"]
