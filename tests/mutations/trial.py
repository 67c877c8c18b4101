"""Runs the engine on one file, with every line equally suspect."""

from evo.core.report import Failure, Line, Suspect
from evo.mutations import mutations


def mutate(text, *, message="", test="", wide=True, path="code.py", lines=None):
    numbers = lines or range(1, text.count("\n") + 2)
    frames = (Line("test_code.py", test.count("\n")),) if test else ()
    suspects = [Suspect(Line(path, number), 1.0) for number in numbers]
    return mutations({path: text, "test_code.py": test}, suspects, [Failure(message, frames)], wide=wide)
