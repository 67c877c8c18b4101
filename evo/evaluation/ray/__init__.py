"""Evaluations on a Ray cluster. Ray itself is an extra, and is imported only on connecting."""

from evo.evaluation.ray.connection import connected, require_ray
from evo.evaluation.ray.executor import RayExecutor

__all__ = ["RayExecutor", "connected", "require_ray"]
