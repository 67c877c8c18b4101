from pathlib import Path

import pytest
import yaml

from evo.core.candidate import Candidate
from evo.core.errors import RefusedEditError
from evo.edits import apply_reply

CASES = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_replies_as_models_write_them(case):
    if case["after"] == "refused":
        with pytest.raises(RefusedEditError):
            apply_reply(case["reply"], case["files"])
    else:
        assert dict(Candidate(case["files"], apply_reply(case["reply"], case["files"]))) == case["after"]
