"""Inputs that are huge in some way, or small files that hold something huge."""

import bz2
import lzma
import os
import sys
import tracemalloc
import zipfile
from functools import partial

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rouge_fast import io
from tests.cli.helpers import jsonl, lines, read, refusal, write

RECORD = jsonl([{"prediction": "a", "reference": "b"}])


def count_calls(*arguments):
    calls = []
    sys.setprofile(lambda *event: calls.append(None))
    try:
        read(*arguments)
    finally:
        sys.setprofile(None)
    return len(calls)


def wide_tables(width):
    for name in "prediction", "reference":
        rows = [[name, *(f"c{j}" for j in range(width))]]
        rows += [["a", *(str(i * j % 97) for j in range(width))] for i in range(5)]
        write(f"{name}.csv", lines(map(",".join, rows)))
    return "-p", "prediction.csv", "-r", "reference.csv"


def many_shards(count):
    return [write(f"d/split=test/part-{i}.jsonl", RECORD) for i in range(count)]


@pytest.mark.parametrize("make", [wide_tables, many_shards])
def test_work_is_linear_in_columns_and_shards(make):
    read(*make(300))
    assert count_calls(*make(600)) < 2.2 * count_calls(*make(300))


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_loop_of_links_is_walked_once():
    write("d/inner/a.jsonl", RECORD)
    os.symlink(".", "d/self")
    os.symlink("..", "d/inner/up")
    assert read("d") == read("d/**/*.jsonl") == read("d/**") == [("a", ["b"])]


def test_a_missing_shard_is_refused():
    for i in 0, 2:
        write(f"d/test-0000{i}-of-00003.jsonl", RECORD)
    assert "one of these shards is missing" in refusal("d")
    write("d/test-00001-of-00003.jsonl", RECORD)
    assert (len(read("d")), len(read("d/test-0000[01]-*"))) == (3, 2)


@pytest.mark.parametrize(("suffix", "compress"), [("bz2", bz2.compress), ("xz", lzma.compress)])
def test_a_later_stream_that_is_damaged_is_refused(suffix, compress):
    data = compress(RECORD.encode())
    assert len(read(write(f"a.jsonl.{suffix}", data * 2))) == 2
    assert "damaged" in refusal(write(f"a.jsonl.{suffix}", data + b"?" + data[1:]))


@pytest.mark.parametrize(
    ("name", "start"), [("a.txt", "a"), ("a.csv", "text\na"), ("a.jsonl", '{"text": "a"}')]
)
def test_blank_lines_take_no_memory(name, start, block_size):
    block_size(512)
    io.read_pairs(predictions=write(name, start), references=write("r.txt", "b"))  # for its imports
    peaks = []
    for n_lines in 70_000, 110_000:  # Both fill the start from which a format is recognized.
        write(name, start + "\n" * n_lines)
        tracemalloc.start()
        try:
            assert len(io.read_pairs(predictions=name, references="r.txt")) == 1
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    assert peaks[1] - peaks[0] < 4 * 40_000  # Holding a line would take 8 bytes.


def test_parquet_reads_only_the_columns_in_use(monkeypatch):
    def counting(self, *arguments, **options):
        for batch in iter_batches(self, *arguments, **options):
            n_images.append(len(batch) * ("image" in batch.schema.names))
            yield batch

    iter_batches, n_images = pq.ParquetFile.iter_batches, []
    monkeypatch.setattr(pq.ParquetFile, "iter_batches", counting)
    rows = [{"pred": "a", "image": b"\xff", "ref": "b"}] * 5000
    pq.write_table(pa.Table.from_pylist(rows), "a.parquet")
    assert len(read("a.parquet")) == 5000
    assert sum(n_images) < 1000  # The plan is made from the first rows.


@pytest.mark.parametrize("name", ["a.parquet", "a.feather", "a.xlsx", "a.json", "a.csv", "a/1.txt"])
def test_the_limit_on_a_row_holds_in_every_format(name):
    frame = pd.DataFrame({"text": ["a\n" * 2000]})
    savers = {"a.parquet": frame.to_parquet, "a.feather": frame.to_feather, "a.csv": frame.to_csv}
    savers |= {"a.xlsx": frame.to_excel, "a.json": partial(frame.to_json, orient="records")}
    savers.get(name, partial(write, content=frame.text[0]))(name)
    files = "-p", name.removesuffix("/1.txt"), "-r", write("r.txt", "b")
    assert len(read(*files, "--max-line-bytes", "7000")) == 1
    assert "is over 3,000 bytes" in refusal(*files, "--max-line-bytes", "3000")


def workbook(*sheets):
    book = openpyxl.Workbook()
    for sheet in (book.active, *map(book.create_sheet, sheets)):
        sheet.append(["prediction", "reference"])
        sheet.append([sheet.title, "b"])
    return book


def test_two_sheets_that_fit_need_a_choice():
    workbook("New").save("a.xlsx")
    assert "choose --sheet Sheet or --sheet New" in refusal("a.xlsx")
    assert read("a.xlsx", "--sheet", "New") == [("New", ["b"])]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_a_far_cell_in_a_workbook_does_not_abort_the_process():
    book = workbook("Notes")
    book["Notes"]["XFD1048576"] = "x"
    book.save("a.xlsx")
    assert "delete any stray cell" in refusal("a.xlsx")
    assert read("a.xlsx", "--sheet", "Sheet") == [("Sheet", ["b"])]


def test_a_header_cell_with_a_line_break():
    assert read(write("a.csv", 'pred,ref,"rating\n(1-5)"\na,b,3\n')) == [("a", ["b"])]


def test_a_field_that_was_asked_for_may_appear_late():
    rows = [{"pred": "a", "ref": "b"}] * 150 + [{"pred": "c", "ref": "d", "note": "x"}]
    name = write("a.jsonl", jsonl(rows))
    assert io.read_pairs(name, columns="note").columns == {"note": [None] * 150 + ["x"]}
    assert read(name, "--where", "note=x") == [("c", ["d"])]
    with pytest.raises(ValueError, match="no input has a field 'notes'"):
        io.read_pairs(name, columns="notes")


def test_where_reads_a_long_table_as_it_reads_a_short_one(block_size):
    block_size(256)
    write("a.csv", "pred,ref,t\n" + lines(f"a,b,{t}" for t in ["0.7"] * 200 + ["1.0"] * 200))
    assert len(read("a.csv", "--where", "t=1.0")) == 200


def test_reading_ahead_changes_no_score_and_no_error(run, block_size):
    block_size(64)
    write("a.jsonl", jsonl({"pred": f"a w{i % 7}", "ref": f"w{i % 5} a"} for i in range(400)))
    assert run("score", "a.jsonl", "--workers", 2).out == run("score", "a.jsonl").out != ""
    write("a.jsonl", RECORD * 400 + '{"prediction": null, "reference": "b"}')
    assert "line 401: 'prediction' is null, not a text; give --missing" in (
        run("score", "a.jsonl", "--workers", 2).error
    )


def test_merged_rows_of_ods_are_refused_and_those_of_xlsx_are_read():
    rows = [["prediction", "reference"], ["a", "b"], ["c", None]]

    def save_ods(first_cell):
        def cell(text):
            more = first_cell if text == "b" else ""
            if text is None:
                return "<table:covered-table-cell/>"
            start = f'<table:table-cell office:value-type="string"{more}>'
            return f"{start}<text:p>{text}</text:p></table:table-cell>"

        body = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in rows)
        with zipfile.ZipFile("a.ods", "w") as book:
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            book.writestr("content.xml", f'<table:table table:name="S">{body}</table:table>')
        return "a.ods"

    assert read(save_ods(' table:number-rows-spanned="1"'))[0] == ("a", ["b"])
    assert "save the file as .xlsx" in refusal(save_ods(' table:number-rows-spanned="2"'))
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save("a.xlsx")
    assert read("a.xlsx") == [("a", ["b"]), ("c", ["b"])]
