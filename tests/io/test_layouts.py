"""Records as other programs write them. Every hint in a message must work when it is followed."""

import json
import re
import shlex

import pandas as pd
import pytest

from rouge_fast import InputError, io
from rouge_fast._utils.errors import IN_COMMAND
from tests.cli.helpers import jsonl, read, refusal, write

MESSAGE = {"role": "assistant", "content": "p"}
PARTS = [{"type": "thinking", "thinking": "long thoughts"}, {"type": "text", "text": "p"}]
CHAT = [{"role": "system", "content": "be brief"}, {"role": "user", "content": "q"}, MESSAGE]
GEMINI = {"candidates": [{"content": {"parts": [{"text": "x", "thought": True}, {"text": "p"}]}}]}
RESPONSES = {"output": [{"type": "reasoning"}, {"role": "assistant", "content": PARTS[1:]}]}


@pytest.mark.parametrize(
    "record",
    [
        {"id": "x", "custom_id": "k", "response": {"body": {"choices": [{"message": MESSAGE}]}}},
        {"custom_id": "k", "response": {"body": {"choices": [{"text": "p"}]}}},
        {"custom_id": "k", "response": {"body": RESPONSES}},
        {"custom_id": "k", "result": {"message": {"role": "assistant", "content": PARTS}}},
        {"key": "k", "response": GEMINI},
        {"request": {}, "response": GEMINI, "status": ""},
        {"object": "chat.completion", "choices": [{"message": MESSAGE}]},
        {"question_id": "k", "answer_id": "x", "choices": [{"turns": ["p"]}]},
        {"question_id": "k", "answer_id": "x", "prompt": "q", "text": "p"},
        {"summary_text": "p", "length": 1},
        {"messages": CHAT},
        {"conversations": [{"from": "human", "value": "q"}, {"from": "gpt", "value": "p"}]},
        {"completion": [MESSAGE]},
        {"generated_text": CHAT},
        {"prediction": ["p"]},
        CHAT,
    ],
)
@pytest.mark.parametrize("name", ["p.jsonl", "p.json"])
def test_predictions(record, name):
    write(name, json.dumps([record] * 2) if name == "p.json" else jsonl([record] * 2))
    files = ("-p", name, "-r", write("r.txt", "a\nb\n"), "--id-field", "")
    assert read(*files) == [("p", ["a"]), ("p", ["b"])]


@pytest.mark.parametrize(
    "record",
    [
        {"input": "q", "actualOutput": "p", "expectedOutput": "r"},
        {"user_input": "q", "retrieved_contexts": [], "response": "p", "reference": "r"},
        {"question": "q", "contexts": [], "answer": "p", "ground_truth": "r"},
        {"prediction": "p", "answers": {"text": ["r"], "answer_start": [3]}},
        {"prediction": "p", "messages": [CHAT[1], {"role": "assistant", "content": "r"}]},
        {"prediction": "p", "ref1": "r", "ref2": None},
        {"doc_id": 0, "target": "['r']", "resps": [["no"]], "filtered_resps": ["p"]},
    ],
)
def test_both_sides(record):
    assert read(write("a.jsonl", jsonl([record]))) == [("p", ["r"])]
    wrapped = {"tags": [{"name": "x"}], "testCases": [record]}
    assert read(write("a.json", json.dumps(wrapped))) == [("p", ["r"])]


@pytest.mark.parametrize("more", [{"choices": [{"text": "x"}]}, {"image_id": 1, "caption": "x"}])
def test_a_text_under_a_usual_name_beats_a_layout(more):
    write("a.jsonl", jsonl([{**more, "output": "p", "reference": "r"}]))
    assert read("a.jsonl") == [("p", ["r"])]


def test_batch_results_are_joined_with_an_id_of_any_name():
    rows = (
        {"id": "request " + i, "custom_id": i, "response": {"body": {"choices": [{"text": i}]}}}
        for i in "21"
    )
    files = ("-p", write("p.jsonl", jsonl(rows)), "-r", write("r.csv", "id,ref\n1,a\n2,b\n"))
    assert read(*files) == [("2", ["b"]), ("1", ["a"])]


def hint(message, flag):
    return shlex.split(re.search(rf"{flag}( [^\s;]+)?", message)[0])


@pytest.mark.parametrize(
    ("record", "flag", "item"),
    [
        ({"pred": {"note": "a long label", "text": "p"}, "ref": "r"}, "--prediction-field", None),
        ({"pred": [{"type": "a label", "body": "p"}], "ref": "r"}, "--prediction-field", None),
        (
            {"pred": "p", "ref": [{"by": "u", "body": "one"}, {"by": "v", "body": "two"}]},
            "--reference-field",
            ("p", ["one", "two"]),
        ),
        ({"pred": ["a b", "c"], "ref": "r"}, "--sentence-lists", ("a b\nc", ["r"])),
        ({"pred": "p", "ref": [["a", "b"], ["c"]]}, "--sentence-lists", ("p", ["a b\nc"])),
        ({"pred": "p", "ref": [*"abcd"]}, "--sentence-lists", ("p", ["a b c d"])),
        (
            {"pred": "p", "ref": [["a b", "c d"], ["e f"]]},
            "--sentence-lists",
            ("p", ["a b\nc d", "e f"]),
        ),
    ],
)
def test_hints_work(record, flag, item):
    write("a.jsonl", jsonl([record]))
    message = refusal("a.jsonl")
    assert read("a.jsonl", *hint(message, flag)) == [item or ("p", ["r"])]


def test_lists_that_pandas_printed_into_a_table():
    rows = [{"pred": ["a b", "it's"], "ref": [["c", "d"], ["e"]]}]
    pd.DataFrame(rows).to_csv("a.csv")
    assert read("a.csv", "--sentence-lists") == [("a b\nit's", ["c d\ne"])]
    pd.DataFrame([{"messages": CHAT, "ref": "r"}]).to_csv("a.csv")
    assert read("a.csv") == [("p", ["r"])]


def test_one_filter_of_lm_eval_is_chosen(block_size):
    block_size(64)
    rows = (
        {"doc_id": i, "target": f"r{i}", "filtered_resps": [f"{name}{i}"], "filter": name}
        for name in ("strict", "loose")
        for i in range(2)
    )
    message = refusal(write("a.jsonl", jsonl(rows)))
    assert message.startswith("a.jsonl, line 3: the records have more than one filter")
    assert read("a.jsonl", *hint(message, "--where")) == [("strict0", ["r0"]), ("strict1", ["r1"])]
    pairs = io.read_pairs("a.jsonl", where={"filter": "loose"})
    assert (pairs.predictions, pairs.signature) == (["loose0", "loose1"], '|where:"filter=loose"')
    assert "no record has filter=other" in refusal("a.jsonl", "--where", "filter=other")
    assert "no input has a field 'kind'" in refusal("a.jsonl", "--where", "kind=a")


def test_a_fairseq_log_gives_its_best_hypotheses_in_the_order_of_the_ids():
    log = (
        "2024-01-01 | INFO | loading\nS-1\ts\nT-1\tr1\nH-1\t-0.1\tp@@ 1\nD-1\t-0.1\tp1\nP-1\t-0.1\n"
        "H-1\t-0.9\tworse\nD-1\t-0.9\tworse\nS-0\ts\nT-0\tr0\nH-0\t-1.5\t\n"
    )
    assert read(write("generate.txt", log)) == [("", ["r0"]), ("p1", ["r1"])]
    assert read("-p", "generate.txt", "-r", write("r", "a\nb\n")) == [("", ["a"]), ("p1", ["b"])]
    hypotheses = write("h", "H-1\t-0.5\tp1\nH-0\t-0.5\tp0\n")
    assert read("-p", hypotheses, "-r", write("t", "T-1\tb\nT-0\ta\n"))[0] == ("p0", ["a"])
    assert read(write("cr.txt", log.replace("\n", "\r"))) == read("generate.txt")
    assert "line 13: S-1 comes twice" in refusal(write("twice.txt", log * 2))


def test_errors_in_python_have_fields_and_name_keywords():
    IN_COMMAND.set(False)
    write("a.jsonl", jsonl([{"pred": "p", "ref": "r"}, {"pred": ["a", "b"], "ref": "r"}]))
    with pytest.raises(InputError, match="sentence_lists=True") as caught:
        io.read_pairs("a.jsonl")
    error = caught.value
    assert (error.path, error.line, error.option) == ("a.jsonl", 2, "prediction_field")
    pairs = io.read_pairs("a.jsonl", sentence_lists=True)
    assert (pairs.predictions, pairs.signature) == (["p", "a\nb"], "|sentence_lists:yes")


def test_a_printed_prediction_and_a_printed_tuple():
    path = write("f.jsonl", jsonl([{"pred": "['a b']", "ref": "('c', \"d's\")"}]))
    options = ("--prediction-field", "pred.0", "--reference-field", "ref.*")
    assert read(path) == read(path, *options) == [("a b", ["c", "d's"])]


def test_a_layout_does_not_choose_between_two_usual_names():
    record = {"question": "q", "contexts": [], "answer": "a", "response": "b", "target": "c"}
    assert "could be the prediction" in refusal(write("f.jsonl", jsonl([record])))


@pytest.mark.parametrize("name", ["source", "system_field", "encodings"])
def test_python_takes_only_the_documented_options(name):
    with pytest.raises(TypeError, match=f"no reading option '{name}'"):
        io.read_pairs("examples/pairs.jsonl", **{name: "x"})


def test_an_echoed_prompt_is_cut_off():
    names = ("Al", "Bo", "Cy")
    prompts = [f"<|user|>Summarise the story of  {name}.\nSummary:" for name in names]
    echoes = [f"Summarise the story of {name}. Summary: it ends" for name in names]

    def save(predictions):
        rows = zip(prompts, predictions, strict=True)
        return write("a.jsonl", jsonl({"prompt": a, "pred": b, "ref": "r"} for a, b in rows))

    assert read(save(echoes)) == [(" it ends", ["r"])] * 3
    assert read("a.jsonl", "--prompt-field", "") == [(text, ["r"]) for text in echoes]
    assert read(save(prompts)) == [(text, ["r"]) for text in prompts]
    assert "line 1: most predictions repeat their prompt" in refusal(save(["no", *echoes[1:]]))


def test_a_correction_that_only_adds_a_full_stop_is_no_echo():
    texts = [f"this is the sentence number {i}" for i in range(3)]
    rows = ({"source": text, "pred": f"{text}.", "ref": "r"} for text in texts)
    assert read(write("a.jsonl", jsonl(rows))) == [(f"{text}.", ["r"]) for text in texts]
