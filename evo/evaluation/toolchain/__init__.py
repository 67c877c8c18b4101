"""The commands, the interpreter and the folders with which a task's tests run."""

from evo.evaluation.toolchain.commands import plain_words, pytest_arguments
from evo.evaluation.toolchain.description import Toolchain
from evo.evaluation.toolchain.detection import detect, detect_through, for_setup
from evo.evaluation.toolchain.image import require_consent
from evo.evaluation.toolchain.interpreter import INSIDE

__all__ = [
    "INSIDE",
    "Toolchain",
    "detect",
    "detect_through",
    "for_setup",
    "plain_words",
    "pytest_arguments",
    "require_consent",
]
