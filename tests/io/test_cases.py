"""Small files in the shapes that programs really write, each with its acceptable outcomes."""

import json
import re
from pathlib import Path

import pytest

from tests.cli.helpers import write

with Path(__file__).with_name("cases.jsonl").open(encoding="utf-8") as file:
    CASES = {case["name"]: case for case in map(json.loads, file)}


def holds(expected, outcome):
    if outcome.status != (2 if expected.get("fails") else 0):
        return False
    figures = {} if outcome.status else outcome.json
    if "scores" in figures:
        figures["f"] = figures["scores"]["rouge1"]["fmeasure"]
    return re.search(expected.get("stderr", ""), outcome.err) and all(
        figures.get(name) == pytest.approx(expected[name], abs=1e-6)
        for name in expected.keys() - {"fails", "stderr"}
    )


@pytest.mark.parametrize("name", CASES)
def test_case(name, run):
    case = CASES[name]
    for path, content in case["files"].items():
        write(path, content)
    outcome = run(*case["command"])
    assert any(holds(expected, outcome) for expected in case["expect_any"]), (case["note"], outcome)
