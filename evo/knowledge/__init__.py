"""Retrieval over the user's documents. The libraries of the extra `knowledge` load on first use."""

from evo.knowledge.documents import Documents, locate, read_documents
from evo.knowledge.retrieval import Retrieval
from evo.knowledge.step import consult

__all__ = ["Documents", "Retrieval", "consult", "locate", "read_documents"]
