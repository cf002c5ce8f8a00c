"""With no flags, the command gives the right number or refuses, and destroys nothing."""

import json
import re
from functools import reduce
from operator import getitem
from pathlib import Path

import pandas as pd
import pytest

from rouge_fast import InputError, Scorer, evaluation, stats
from tests.cli.helpers import jsonl, random_texts, write

CASES = {}
for file_name in "defaults.jsonl", "searches.jsonl":
    with Path(__file__).with_name(file_name).open(encoding="utf-8") as file:
        CASES |= {case["name"]: case for case in map(json.loads, file)}


@pytest.mark.parametrize("name", CASES)
def test_case(name, run):
    case, expected = CASES[name], CASES[name]["expect"]
    for path, content in case["files"].items():
        write(path, content)
    outcome = run(*case["command"])
    assert outcome.status == (2 if expected.get("fails") else 0), outcome.err
    assert re.search(expected.get("stderr", ""), outcome.err)
    figures = {"scores.rouge1.fmeasure": expected["f"]} if "f" in expected else {}
    for path, value in (figures | expected.get("json", {})).items():
        assert reduce(getitem, path.split("."), outcome.json) == pytest.approx(value, abs=1e-6)
    for key in "has", "lacks":
        for path, text in expected.get(key, {}).items():
            assert (text in Path(path).read_text(encoding="utf-8")) == (key == "has")


@pytest.mark.parametrize(
    "start",
    [
        ["score", "--per-item"],
        ["report", "--output"],
        ["dedup", "-o"],
        ["dedup", "--dropped"],
        ["contamination", "--test", "data/b.jsonl", "--matches"],
    ],
    ids=" ".join,
)
def test_an_output_flag_before_a_pattern_is_refused(run, start):
    content = jsonl([{"prediction": "a", "reference": "a", "text": "a b c d"}])
    paths = [write(f"data/{name}.jsonl", content) for name in "ab"]
    assert "after the inputs" in run(*start, *paths).error
    assert Path(paths[0]).read_text(encoding="utf-8") == content


def test_an_output_after_the_inputs_is_replaced(run):
    write("items.jsonl", "old")
    assert run("score", "examples/pairs.jsonl", "--per-item", "items.jsonl").status == 0
    assert "rouge1" in Path("items.jsonl").read_text(encoding="utf-8")


def test_the_samples_of_an_id_count_as_one_item(run):
    references, ids = random_texts(0, 6) * 5, [*range(6)] * 5
    systems = {name: random_texts(name, 30) for name in ("old", "new")}
    for name, texts in systems.items():
        rows = zip(ids, texts, references, strict=True)
        write(
            f"{name}.jsonl", jsonl({"id": i, "pred": p, "ref": r, "g": i % 2} for i, p, r in rows)
        )
    old, new = (
        Scorer()
        .score_batch(predictions=texts, references=references)["rouge1"]
        .fmeasure.reshape(5, 6)
        .mean(axis=0)
        for texts in systems.values()
    )
    document = run("compare", "old.jsonl", "new.jsonl", "--group-by", "g", "--json").json
    assert (document["count"], document["items"]) == (30, 6)
    for block, items in (document, slice(None)), (document["groups"]["1"], slice(1, None, 2)):
        test = block["systems"][1]["against_baseline"]["rouge1"]
        assert test["p_value"] == stats.paired_test(new[items], old[items]).p_value
    low, _, high = stats.confidence_interval(new)
    bounds = run("score", "new.jsonl", "--confidence", "--json").json["intervals"]["rouge1"]
    assert bounds["fmeasure"] == pytest.approx({"low": low, "high": high})
    rows = evaluation.compare(systems=systems, references=references, ids=ids).rows
    assert rows[4]["p_value"] == stats.paired_test(new, old).p_value


def test_one_item_has_no_interval(run):
    path = write("a.jsonl", jsonl([{"pred": "a b", "ref": "a"}]))
    assert (
        run("score", path, "--confidence", "--json").json["intervals"]["rouge1"]["recall"] is None
    )
    for arguments in (
        ("score", path, "--confidence"),
        ("compare", path, write("b.jsonl", Path(path).read_text())),
    ):
        outcome = run(*arguments)
        assert (outcome.status, "[" in outcome.out) == (0, False)


def test_the_bootstrap_test_refuses_few_items(run):
    files = ["-p", "examples/baseline.txt", "-p", "examples/predictions.txt"]
    error = run("compare", *files, "-r", "examples/references.txt", "--method", "bootstrap").error
    assert error.endswith("use --method permutation")


@pytest.mark.parametrize("start", ["dedup --against", "nearest --among", "contamination --test"])
def test_files_that_could_be_on_either_side_are_refused(run, start):
    (command, flag), paths = start.split(), [write(f"{name}.txt", "a b c d") for name in "abc"]
    assert f"put those before {flag}" in run(command, flag, *paths).error
    assert run(command, paths[0], flag, *paths[1:]).status == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--encoding cp1251 --encoding koi8-r", "are both given for all the inputs"),
        ("--encoding a.txt=cp1251 --encoding a.txt=koi8-r", "are both given for a.txt"),
        ("--input-format lines --input-format id-text", "as in PATH=id-text"),
        ("--json --format markdown", "takes one value"),
        ("--format latex --json", "takes one value"),
    ],
)
def test_a_second_value_does_not_replace_the_first(run, flags, message):
    sides = "-p", write("a.txt", "a b"), "-r", write("b.txt", "a b")
    assert message in run("score", *sides, *flags.split()).error


def test_runs_over_the_same_items_are_samples_also_in_groups_or_without_ids(run):
    rows = [
        {"id": i, "seed": seed, "model": model, "prompt": f"Ask {i}", "pred": text, "ref": ref}
        for seed in range(5)
        for model in ("old", "new")
        for i, (text, ref) in enumerate(
            zip(random_texts(f"{model}{seed}", 6), random_texts(0, 6), strict=True)
        )
    ]
    write("ids.jsonl", jsonl(rows))
    write("prompts.jsonl", jsonl({k: v for k, v in row.items() if k != "id"} for row in rows))
    command = "compare", "--system-field", "model", "--json"
    expected = run(*command, "ids.jsonl").json
    for more in ["prompts.jsonl"], ["ids.jsonl", "--group-by", "seed"]:
        document = run(*command, *more).json
        assert (document["items"], document["systems"]) == (6, expected["systems"])
    one = run("score", "prompts.jsonl", "--where", "model=new", "--confidence", "--json").json
    bounds = expected["systems"][1]["intervals"]["rouge1"]
    assert one["intervals"]["rouge1"]["fmeasure"] == bounds["fmeasure"]
    assert "items" not in run(*command, "prompts.jsonl", "--id-field", "").json
    assert "(6 items)" in run("report", "ids.jsonl", "--system-field=model", "-o", "a.html").out
    old, new = (pd.DataFrame(rows).query(f"model == '{model}'") for model in ("old", "new"))
    given = {"systems": {"old": old.pred, "new": new.pred}, "references": new.ref, "ids": new.id}
    plain = evaluation.compare(**given).rows[4]["p_value"]
    assert evaluation.compare(**given, group_by=new.seed).rows[-4]["p_value"] == plain


def test_ids_that_start_again_with_other_references_are_other_items(run):
    rows = [{"id": i % 3, "g": i // 3, "pred": "a b", "ref": f"a {i % 4}"} for i in range(6)]
    assert "items" not in run("score", write("a.jsonl", jsonl(rows)), "--group-by=g", "--json").json


def test_series_in_different_orders_are_refused():
    texts = pd.Series(["cat sat", "dog ran", "it fell"])
    with pytest.raises(InputError, match="sort_index"):
        evaluation.compare(systems={"a": texts, "b": texts[::-1]}, references=[*texts])
    rows = evaluation.compare(systems={"b": texts[::-1].sort_index()}, references=texts).rows
    assert rows[0]["fmeasure"] == 1
