"""Pairing the rows of several inputs by their ids."""

import json
import os
import threading
import tracemalloc
from contextlib import closing

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

from rouge_fast import io
from rouge_fast.io import _pairs
from rouge_fast.io._keys import digests
from rouge_fast.io._table import concatenate
from tests import generate
from tests.cli.helpers import jsonl, lines, read, read_with_plan, refusal, write


def sides(predictions, references, field="doc_id"):
    """Each text is its side's letter and its id. A dict gives several id fields."""

    def records(ids, name):
        rows = (id_ if isinstance(id_, dict) else {field: id_} for id_ in ids)
        return jsonl({**row, name: f"{name[0]}{[*row.values()][-1]}"} for row in rows)

    write("p.jsonl", records(predictions, "prediction"))
    return "-p", "p.jsonl", "-r", write("r.jsonl", records(references, "reference"))


def matched(ids):
    return [(f"p{id_}", [f"r{id_}"]) for id_ in ids]


def test_any_order_and_any_number_of_references_against_a_plain_join(block_size):
    with closing(generate.rounds(60)) as generators:
        for rng in generators:
            block_size(rng.choice([7, 64, 4096]))
            ids = rng.sample(range(100), rng.randint(2, 15))
            passes = rng.choice([1, 1, 2, 3])
            rows = [(id_, f"r{id_} {n}") for n in range(passes) for id_ in ids]
            if rng.random() < 0.7:
                rng.shuffle(rows)
            field = rng.choice(["id", "idx", "question_id", "docId"])
            write("p.jsonl", jsonl({field: id_, "pred": f"p{id_}"} for id_ in ids))
            name = rng.choice(["r.csv", "r.json"])
            records = [{field: id_, "ref": text} for id_, text in rows]
            table = f"{field},ref\n" + lines(f"{id_},{text}" for id_, text in rows)
            write(name, table if name == "r.csv" else json.dumps(records))
            items, plan = read_with_plan("-p", "p.jsonl", "-r", name)
            assert items == [(f"p{i}", [text for j, text in rows if i == j]) for i in ids]
            assert f"joined on {field!r}" in plan
            assert read("-p", "p.jsonl", "-r", name, "--id-field", field) == items


def test_a_reversed_file_longer_than_the_sample_is_joined(block_size):
    block_size(512)
    assert read(*sides(range(400), range(399, -1, -1))) == matched(range(400))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_joined(block_size):
    block_size(64)
    os.mkfifo("pipe")
    content = "doc_id,reference\n" + lines(f"{i},r{i}" for i in reversed(range(40)))
    writer = threading.Thread(target=write, args=("pipe", content), daemon=True)
    writer.start()
    assert read(*sides(range(40), [])[:3], "pipe") == matched(range(40))
    writer.join()


def test_files_in_the_same_order_are_not_held(block_size):
    block_size(16384)

    def peak_bytes(count):
        for name in ("pred", "ref"):
            text = "word " * 1000
            rows = ({"doc_id": i, "answer_id": f"{name}{i}", name: text} for i in range(count))
            write(f"{name}.jsonl", jsonl(rows))
        tracemalloc.start()
        try:
            batches = io.iter_pairs(predictions="pred.jsonl", references="ref.jsonl")
            assert sum(map(len, batches)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak_bytes(100)  # This imports the readers.
    # Holding one side would take 2,500,000 bytes more.
    assert peak_bytes(600) < peak_bytes(100) + 500_000


def test_two_fields_that_disagree_ask_and_both_hints_work():
    files = sides(
        [{"id": 0, "q_id": "a"}, {"id": 1, "q_id": "b"}],
        [{"id": 0, "q_id": "b"}, {"id": 1, "q_id": "a"}],
    )
    assert "give --id-field id or --id-field q_id" in refusal(*files)
    assert read(*files, "--id-field", "q_id") == matched("ab")
    assert read(*files, "--id-field", "id") == [("pa", ["rb"]), ("pb", ["ra"])]


def test_a_field_with_one_value_does_not_hide_the_id():
    rows = [{"model_id": "m", "q_id": id_} for id_ in "abc"]
    assert read(*sides(rows, rows[::-1])) == matched("abc")
    assert read(*sides(rows, rows)) == matched("abc")


def test_ids_that_differ_are_refused():
    files = sides("abc", "abd")
    assert "p.jsonl, line 3: the id 'c' has no partner" in refusal(*files)
    assert read(*files, "--id-field", "") == [*matched("ab"), ("pc", ["rd"])]
    assert "line 3: the id 'c' has no partner" in refusal(*files, "--id-field", "doc_id")


def test_references_without_a_prediction_are_left_out_only_on_request():
    files = sides("ca", "abc")
    message = refusal(*files)
    assert "r.jsonl, line 2: the id 'b' has no partner" in message
    assert "--missing skip" in refusal(*files, "--id-field", "doc_id")
    assert read(*files, "--missing", "skip") == matched("ca")
    assert read(*files, "--missing", "zero") == [*matched("ca"), ("", ["rb"])]


@pytest.mark.parametrize("references", ["aabb", "bbaa", "ba"])
def test_several_samples_of_one_prompt(references):
    items, plan = read_with_plan(*sides("aabb", references))
    assert items == matched("aabb")
    assert "the rows of an item are samples" in plan


def test_ids_under_different_names_are_pointed_out():
    files = sides([{"idx": i} for i in "ab"], [{"uid": i} for i in "ba"])
    assert "--id-field idx,uid" in refusal(*files)
    assert read(*files, "--id-field", "idx,uid") == matched("ab")


def test_a_missing_id_agrees_with_any_but_cannot_be_joined():
    assert len(read(*sides([1, None, 3], [1, 2, 3], "id"))) == 3
    assert "some records have no id" in refusal(*sides([3, None, 1], [1, 2, 3], "id"))


@pytest.mark.parametrize("field", ["pid", "meta.id"])
def test_any_shared_field_in_another_order_is_pointed_out(field):
    def rows(ids):
        return [{"meta": {"id": i}} if "." in field else {field: i} for i in ids]

    files = sides(rows("abc"), rows("cab"))
    assert f"--id-field {field}" in refusal(*files)
    assert read(*files, "--id-field", field) == read(*sides(rows("abc"), rows("abc")))


def test_keys_out_of_order_beside_lines_are_pointed_out():
    files = ("-p", write("p.json", '{"r-10": "a", "r-9": "b"}'), "-r", write("r.txt", "b\na\n"))
    assert "are not in order" in refusal(*files)
    write("p.json", '{"r-9": "b", "r-10": "a"}')
    assert read(*files) == [("b", ["b"]), ("a", ["a"])]


def test_an_id_of_two_fields():
    rows = [{"doc_id": d, "turn_id": t, "n": f"{d}{t}"} for d in "ab" for t in (1, 2)]
    files = sides(rows, rows[::-1])
    advice = refusal(*files).partition("; give ")[2].split()
    assert read(*files, *advice) == matched(["a1", "a2", "b1", "b2"])
    assert read(*files, "--id-field", "doc_id,turn_id") == matched(["a1", "a2", "b1", "b2"])
    assert read(*files, "--id-field", "doc_id")[0] == ("pa1", ["ra2", "ra1"])


def test_a_category_is_not_joined_on_but_must_agree():
    assert "paired by position" in read_with_plan(*sides("aabb", "aabb", "category_id"))[1]
    assert "differ in 'category_id'" in refusal(*sides("aabb", "abab", "category_id"))


def test_an_id_column_beside_or_as_the_index_of_pandas():
    pd.DataFrame({"id": [1, 0], "pred": ["p1", "p0"]}).to_json("p.json", orient="split")
    pd.DataFrame({"id": [0, 1], "ref": ["r0", "r1"]}).to_json("r.json", orient="split")
    files = ("-p", "p.json", "-r", "r.json")
    assert read(*files) == matched([1, 0])
    pd.DataFrame({"pred": ["p1", "p0"]}, index=[1, 0]).to_json("p.json")
    write("r.json", jsonl({"id": i, "ref": f"r{i}"} for i in (0, 1)))
    assert "--id-field index,id" in refusal(*files)
    assert read(*files, "--id-field", "index,id") == matched([1, 0])


@pytest.mark.parametrize("form", ["parquet", "feather"])
def test_an_evenly_spaced_index_of_pandas(form):
    def save(index):
        frame = pd.DataFrame({"pred": [f"p{i}" for i in index]}, index=index)
        save_table(pa.Table.from_pandas(frame), f"p.{form}")

    save_table = pq.write_table if form == "parquet" else feather.write_feather
    ids = range(2100, 0, -2)
    files = ("-p", f"p.{form}", *sides([], ids[::-1], "id")[2:])
    save(pd.RangeIndex(2100, 0, -2))
    assert read(*files, "--id-field", "index,id") == matched(ids)
    save(pd.RangeIndex(2100, 0, -2, name="id"))
    assert read(*files) == matched(ids)
    # pyarrow keeps the note when rows are removed, and then it is wrong.
    table = pq.read_table(files[1]) if form == "parquet" else feather.read_table(files[1])
    save_table(table[1:], f"cut.{form}")
    assert io.read_pairs(f"cut.{form}", prediction_field="pred", reference_field="pred").ids is None


def test_a_known_layout_in_the_orient_index_of_pandas():
    pd.DataFrame({"image_id": [7, 8], "caption": ["p7", "p8"]}).to_json("p.json", orient="index")
    assert read("-p", "p.json", "-r", write("r.txt", "r7\nr8\n")) == matched([7, 8])


def test_a_whole_float_is_an_integer_but_a_text_is_never_respelled():
    assert read(*sides([1.0, 2.0], ["2", "1"]))[0] == ("p1.0", ["r1"])
    assert "r.jsonl has '1.0'" in refusal(*sides([1.0, 2.0], ["2.0", "1.0"]))


@pytest.mark.parametrize("form", ["csv", "parquet", "columns", "index", "split", "table"])
def test_the_index_of_pandas_is_joined_on_only_when_asked(form):
    name = form if form in ("csv", "parquet") else "json"
    for column, order in (("pred", [2, 0, 1]), ("ref", [0, 1, 2])):
        frame = pd.DataFrame({column: [f"{column[0]}{i}" for i in range(3)]})
        frame = frame if column == "ref" else frame.iloc[order]
        options = {"orient": form} if name == "json" else {}
        getattr(frame, f"to_{name}")(f"{column}.{name}", **options)
    files = ("-p", f"pred.{name}", "-r", f"ref.{name}")
    assert "--id-field index" in refusal(*files)
    assert read(*files, "--id-field", "") == [("p2", ["r0"]), ("p0", ["r1"]), ("p1", ["r2"])]
    assert read(*files, "--id-field", "index") == matched([2, 0, 1])


def test_the_keys_of_a_map_match_a_field_of_any_name():
    files = sides([], "ab")
    write("p.json", json.dumps({"b": "pb", "a": "pa"}))
    assert read("-p", "p.json", *files[2:]) == matched("ba")
    assert read("-p", "p.json", *files[2:], "--id-field", "doc_id") == matched("ba")


def test_each_system_is_joined_and_lines_follow_the_references():
    files = sides("cab", "abc")
    items = read(*files, "-p", write("lines.txt", "la\nlb\nlc\n"))
    assert items == [(f"p{i}", f"l{i}", [f"r{i}"]) for i in "abc"]
    write("q.jsonl", jsonl({"doc_id": i, "pred": f"q{i}"} for i in "bca"))
    items = read(*files, "-p", "q.jsonl")
    assert items == [(f"p{i}", f"q{i}", [f"r{i}"]) for i in "cab"]
    write("q.jsonl", jsonl({"doc_id": i, "pred": f"q{i}"} for i in "bcaa"))
    assert "'a' comes again, and has no partner" in refusal(*files, "-p", "q.jsonl")


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [
        ("D{}.M.100.T.26", "D{}.M.100.T.{}"),
        ("D{}.M.100.T.26.html", "D{}.M.100.T.{}.html"),
        ("text.00{}.txt", "text.{1}.00{0}.txt"),
        ("{}.txt", "{0}_ref{2}.txt"),
        ("{}.txt", "ref{2}.{0}.txt"),
        ("task{}_system1.txt", "task{0}_reference{2}.txt"),
    ],
)
def test_folders_with_several_references_for_an_item(prediction, reference):
    for i in (1, 2, 3):
        write("p/" + prediction.format(i), f"p{i}")
        for number, letter in enumerate("AB"):
            write("r/" + reference.format(i, letter, number), f"{letter}{i}")
    items, plan = read_with_plan("-p", "p", "-r", "r")
    assert items == [(f"p{i}", [f"A{i}", f"B{i}"]) for i in (1, 2, 3)]
    assert "the 6 rows of r are the references of 3 items" in plan


def test_the_hints_for_longer_references_work():
    expected = [("a", ["x", "y"]), ("b", ["z", "w"])]
    files = ("-p", write("p.txt", "a\nb\n"), "-r", write("r.txt", "x\ny\n\n\nz\nw\n"))
    assert "--reference-groups" in refusal(*files)
    assert read(*files, "--reference-groups") == expected
    files = (*files[:3], write("r.csv", "mr,ref\n1,x\n2,z\n1,y\n2,w\n"))
    assert "--id-field" in refusal(*files)
    assert read(*files, "--id-field", "mr") == expected
    write("p.txt", "a\nb\nc\nd\n")
    assert "--repeats samples" in refusal(*files, "--id-field", "mr")


def test_lines_that_start_with_an_id():
    files = ("-p", write("p", "u2 p two\nu1\n"), "-r", write("r", "u1 r one\nu2\tr two\n"))
    items = read(*files, "--input-format", "id-text")
    assert items == [("p two", ["r two"]), ("", ["r one"])]


def test_other_fields_and_sources_follow_the_join():
    sides("ba", [{"topic": "t" + i, "doc_id": i} for i in "ab"])
    write("s.jsonl", jsonl({"doc_id": i, "article": [i, "more"]} for i in "acb"))
    files = {"predictions": "p.jsonl", "references": "r.jsonl"}
    pairs = io.read_pairs(**files, columns=["topic"])
    assert (pairs.ids, pairs.columns) == (["b", "a"], {"topic": ["tb", "ta"]})
    assert [id_ for batch in io.iter_pairs(**files) for id_ in batch.ids] == pairs.ids
    with _pairs.PairReader(**files, source="s.jsonl") as reader:
        assert concatenate(reader).sources == [["b", "more"], ["a", "more"]]
    with _pairs.PairReader(**files, source_field="topic") as reader:
        assert concatenate(reader).sources == ["tb", "ta"]
    with pytest.raises(ValueError, match="no input has a field 'theme'"):
        io.read_pairs(**files, columns="theme")


def rows_of(ids, predictions, references):
    columns = zip(ids, predictions, references, strict=True)
    return write("f.jsonl", jsonl({"id": i, "pred": p, "ref": r} for i, p, r in columns))


def test_one_file_with_a_row_for_each_reference():
    path = rows_of("1212", "abab", "wxyz")
    assert read(path, "--id-field", "id") == [("a", ["w", "y"]), ("b", ["x", "z"])]
    assert io.read_pairs(path, id_field="id").signature == '|id_field:"id"'
    assert "--repeats references" in refusal(path)
    assert read(path, "--repeats", "references") == read(path, "--id-field", "id")


@pytest.mark.parametrize(("predictions", "references"), [("aabb", "xxyy"), ("aabc", "wxyz")])
def test_samples_and_turns_in_one_file_stay_apart(predictions, references):
    items = read(rows_of("1122", predictions, references), "--repeats", "samples")
    assert items == [(p, [r]) for p, r in zip(predictions, references, strict=True)]


@pytest.mark.parametrize("size", [16, 4096])
def test_each_sample_gets_all_the_references_of_its_id(block_size, size):
    block_size(size)
    path = rows_of("1122", "abcd", "wxyz")
    files = {"predictions": path, "references": path, "id_field": "id"}
    pairs = io.read_pairs(**files)
    assert pairs.references == [["w", "x"], ["w", "x"], ["y", "z"], ["y", "z"]]
    assert pairs.signature == '|id_field:"id"'
    rows_of("1122", "abcd", "xxyy")
    pairs = io.read_pairs(**files)
    assert pairs.references == list("xxyy")


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_the_signature_names_the_id_field_whatever_the_order(run, order):
    _, printed, _ = run("score", *sides("ab", order), "--id-field", "doc_id", "--json")
    assert json.loads(printed)["signature"].endswith('|id_field:"doc_id"')


def test_an_id_that_is_only_spelled_differently_is_shown():
    message = refusal(*sides(["002", "001"], [1, 2], "id"))
    assert "r.jsonl has '2'" in message


def test_an_id_before_a_bar_beside_records():
    files = ("-p", write("p", "b|pb\na|pa\n"), *sides([], "ab", "id")[2:])
    assert read(*files, "--input-format", "id-text", "--id-field", "id") == matched("ba")


def test_the_image_ids_of_coco_match_those_of_karpathy():
    files = sides(
        [{"image_id": i} for i in (9, 7)], [{"imgid": i - 7, "cocoid": i} for i in (7, 9)]
    )
    assert read(*files) == matched([9, 7])


def test_the_hint_for_a_pattern_of_reference_files_works():
    first, second = write("ref0.txt", "w\nx\n"), write("ref1.txt", "y\nz\n")
    files = ("-p", write("p.txt", "a\nb\n"), "-r")
    assert "name each file in -r, without a pattern" in refusal(*files, "ref*.txt")
    assert read(*files, first, "-r", second) == [("a", ["w", "y"]), ("b", ["x", "z"])]


@pytest.mark.parametrize("id_", [1, "a"])
def test_the_hints_for_rows_without_names_work(id_):
    files = ("-p", write("p.json", json.dumps([[id_, "pa"]])), "-r", write("r.json", '[["ra",1]]'))
    assert "--prediction-field 1" in refusal(*files)
    files += ("--prediction-field", "1")
    assert "--reference-field 0" in refusal(*files)
    assert read(*files, "--reference-field", "0") == matched("a")


def test_ids_that_were_numbered_after_a_shuffle_are_not_trusted():
    ours = [{"id": i, "question": q} for i, q in enumerate("abc")]
    files = sides(ours, [{"id": i, "question": q} for i, q in enumerate("cab")])
    assert "give --id-field id or --id-field question" in refusal(*files)
    assert read(*files, "--id-field", "question") == matched("abc")


def test_the_shares_of_two_processes_beside_lines_are_refused():
    files = (*sides([*range(0, 300, 2), *range(1, 300, 2)], [])[:3], write("r.txt", "r\n" * 300))
    assert "in a shuffled order" in refusal(*files)


def test_references_may_come_without_a_system():
    rows = [{"id": i // 2, "article": "a", "summary": f"r{i}"} for i in range(4)]
    name = write("r.jsonl", jsonl(rows))
    for options in {"path": name}, {"references": name}:
        with _pairs.PairReader(**options, source_field="article", needs_system=False) as reader:
            table = concatenate(reader)
            assert (reader.systems, table.texts) == ([], [[["r0", "r1"], ["r2", "r3"]]])
            assert table.sources == ["a", "a"]


def test_groups_do_not_hide_that_ids_are_shuffled(run):
    write("r.jsonl", jsonl({"id": i, "lang": "en", "ref": "r"} for i in (2, 0, 1)))
    files = "-p", write("p.txt", "a\nb\nc\n"), "-r", "r.jsonl"
    assert "in a shuffled order" in run("score", *files, "--group-by", "lang").error


def test_a_null_prediction_in_each_row_of_its_references():
    rows = [(1, None, "w"), (1, None, "x"), (2, "b", "y"), (2, "b", "z")]
    path = rows_of(*zip(*rows, strict=True))
    options = "--repeats", "references", "--missing", "skip"
    assert read("-p", path, "-r", path, *options) == read(path, *options) == [("b", ["y", "z"])]


def test_a_system_without_the_key_does_not_lead_the_others_astray():
    write("a.jsonl", jsonl({"run_id": f"run {i}", "pred": f"a{i}"} for i in "xyz"))
    items = read("-p", "a.jsonl", *sides("zxy", "xyz"))
    assert items == [(f"a{i}", f"p{i}", [f"r{i}"]) for i in "xyz"]


def test_the_first_row_of_an_id_is_one_that_did_not_fail():
    path = rows_of("121", [None, "b", "a"], "xyx")
    assert read(path, "--repeats", "first", "--missing", "zero") == [("a", ["x"]), ("b", ["y"])]


def test_the_row_ids_of_a_long_table_are_no_key(run):
    rows = ({"id": m + r, "model": m, "pred": r, "ref": r} for m in "ab" for r in "xyz")
    outcome = run("compare", write("a.jsonl", jsonl(rows)), "--system-field", "model", "--json")
    assert outcome.json["count"] == 3


def test_the_turns_of_a_dialogue_are_not_taken_for_its_references():
    rows = [{"id": i, "turn": turn} for i in "ab" for turn in range(3)]
    assert "'id' repeats in both" in refusal(*sides(rows[:-1], rows))


def test_rows_of_one_id_with_different_prompts_are_different_items():
    rows = [{"doc_id": i // 2, "question": f"q{i}"} for i in range(4)]
    assert read(*sides(rows, rows[::-1])) == matched(["q0", "q1", "q2", "q3"])
    assert "has no partner" in refusal("-p", write("p.txt", "a\nb\n"), "-r", "r.jsonl")


@pytest.mark.parametrize("letters", ["ab\0", "aé", "aя", "a😀"])
def test_ids_that_differ_in_one_place_or_in_length_have_other_digests(letters):
    ids = {"a" * n + x + "a" * m for n in range(36) for m in range(36) for x in letters}
    assert len(set(digests(ids)) - {0}) == len(ids)
    assert digests(ids) == digests(id_.encode().decode() for id_ in ids)
    assert list(digests([""])) == [0]


ARTICLES = [f"Article {name} tells a long story." for name in "qwertyuiopas"]


def write_outputs(name, order, start="", field="prompt"):
    return write(name, jsonl({field: start + ARTICLES[i], "pred": f"p{i}"} for i in order))


@pytest.mark.parametrize("field", ["prompt", "article"])
def test_prompts_that_wrap_the_sources_of_other_rows_are_refused(field):
    write("r.jsonl", jsonl({field: text, "ref": f"r{i}"} for i, text in enumerate(ARTICLES)))
    sides = "-r", "r.jsonl", "-p"
    assert len(read(*sides, write_outputs("a.jsonl", range(12), "Be brief. "))) == 12
    late = write_outputs("b.jsonl", [0, 2, 3, 1, *range(4, 12)], "Be brief. ")
    assert "b.jsonl, line 2 shares its prompt with r.jsonl, line 3" in refusal(*sides, late)
    assert len(read(*sides, late, "--id-field", "")) == 12


def test_a_line_file_beside_systems_in_different_orders_needs_to_be_told_which_it_follows():
    write("r.txt", lines(f"r{i}" for i in range(12)))
    first, second = write_outputs("a.jsonl", range(12)), write_outputs("b.jsonl", range(11, -1, -1))
    sides = "-r", "r.txt", "-p", first, "-p", second
    assert "if it follows the first, give --id-field prompt" in refusal(*sides)
    items, plan = read_with_plan(*sides, "--id-field", "prompt")
    assert items == [(f"p{i}", f"p{i}", [f"r{i}"]) for i in range(12)]
    assert "r.txt was paired by position" in plan


def test_a_printed_message_of_langchain_is_refused():
    message = "content='It rained.' additional_kwargs={} response_metadata={}"
    assert "printed objects" in refusal(write("a.csv", f"prediction,reference\n{message},a\n"))


def test_a_printed_output_of_a_pipeline_among_texts_is_refused_and_the_advice_reads_it():
    texts = ["a", "b", "[{'summary_text': 'c'}]"]
    name = write("a.jsonl", jsonl({"pred": text, "ref": "r"} for text in texts))
    assert "give --prediction-field 'pred.*'" in refusal(name)
    assert [item[0] for item in read(name, "--prediction-field", "pred.*")] == ["a", "b", "c"]
