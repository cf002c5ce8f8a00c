import csv
import json

import pytest
from xopen import xopen

from tests.cli.helpers import jsonl, write

RECORDS = [
    {"id": 1, "pred": "a b", "ref": "a", "item": "=x", 'a "b"': [1, 2], "meta": {"n": 3}},
    {"id": 2, "pred": "é \ud800", "ref": "é", "item": None, "meta": {}},
]


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("name", ["items.jsonl", "items.jsonl.zst"])
def test_kept_fields_are_unchanged_in_jsonl(run, name, count):
    write("a.jsonl", jsonl(RECORDS[:count]))
    assert not run("score", "a.jsonl", "--per-item", name, "--keep-fields", "id,item,meta.n").status
    with xopen(name, threads=0) as file:
        rows = list(map(json.loads, file))
    names = ("item", "id", "input_item", "meta.n", "prediction", "rouge1_recall")
    expected = [[1, 1, "=x", 3, "a b", 1.0], [2, 2, None, None, "é \ud800", 1.0]]
    assert [[row[name] for name in names] for row in rows] == expected[:count]


def test_kept_fields_stay_text_in_csv(run):
    write("a.jsonl", jsonl(RECORDS))
    assert not run("score", "a.jsonl", "--per-item", "a.csv", "--keep-fields", 'item,a "b"').status
    with open("a.csv", encoding="utf-8-sig", newline="") as file:
        rows = [(row["input_item"], row['a "b"']) for row in csv.DictReader(file)]
    assert rows == [("'=x", "[1, 2]"), ("", "")]
