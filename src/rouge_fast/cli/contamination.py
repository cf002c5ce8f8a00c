"""`rouge-fast contamination`: find the test items that have leaked into training data."""

import json
import re
from typing import Any

from rouge_fast._output import tables
from rouge_fast._search.file_contamination import FileContamination
from rouge_fast._search.files import Source
from rouge_fast._search.leak_finder import LeakFinder
from rouge_fast._search.records import Requests
from rouge_fast._utils.errors import counted, one_line
from rouge_fast.cli import _records
from rouge_fast.cli._argument_types import threshold, whole_number
from rouge_fast.cli._input_options import read_options
from rouge_fast.cli._options import scorer_keywords
from rouge_fast.cli._parser import Parser
from rouge_fast.io._fields import plain

_DESCRIPTION = """\
Find the texts that hold a test item: those in which the item's ROUGE-N recall
is above the threshold. An item with fewer than N tokens must appear whole.
Items with under 4 tokens are left out, and counted."""

_EXAMPLES = """\
  rouge-fast contamination train/*.jsonl --test a.jsonl --test b.jsonl
  rouge-fast contamination train.jsonl --test test.csv -o clean.jsonl --matches found.jsonl
  rouge-fast contamination shards/ --test test.jsonl --ngram 8 --threshold 0.7 --json"""

_FLAGS = {
    "--test FILE...": "a test set, in any form that INPUT may have; repeat it for several",
    "--test-field NAME...": "the field of a test item; if repeated, each test set joins those that"
    " it has (default: each field of the request, such as question or input)",
    "--ngram N": "tokens (default: those of 13 words)",
    "--threshold R": "0 to 1 (default: 0, which means any shared n-gram)",
}
_OUTPUTS = {
    "-o --output FILE": "write the clean records, in the input's format",
    "--matches FILE": "write every text and item that it holds, as JSONL",
}


def main(argv: list[str]) -> int:
    parser = Parser("contamination", description=_DESCRIPTION, examples=_EXAMPLES)
    parser.usage = "%(prog)s INPUT... --test FILE [options]"
    _records.add_record_arguments(parser, "every string of the record", "all")
    parser.add_flags(
        "",
        _FLAGS | _records.KEEP_TEMPLATE,
        test={"nargs": "+", "required": True},
        ngram={"type": whole_number(1)},
        threshold={"type": threshold, "default": 0.0},
    )
    _records.add_outputs(parser, _OUTPUTS, "sentences", "beta")
    limit = parser._option_string_actions["--max-tokens"]
    limit.help = "refuse a text with more tokens (default: a billion)"
    arguments = parser.parse_args(argv)
    paths = _records.other_files(arguments, "test")
    rule = arguments.ngram, arguments.threshold, arguments.role, arguments.keep_template
    finder = LeakFinder(*rule, scorer_keywords(arguments))
    reading = read_options(arguments), Requests(finder.scorer, None), arguments.test_field
    likely = [re.escape(plain(name)) for name in arguments.field]
    tests = [Source(path, *reading, "test_field", likely=likely) for path in paths]
    source = _records.input_source(arguments, finder.reader)
    with _records.open_outputs(arguments, ("output", "matches"), source, tests) as outputs:
        summary = FileContamination(finder, tests).run(source, outputs, arguments.workers)
    text = json.dumps(summary, indent=2) if arguments.json else _as_text(summary, not outputs[1])
    _records.show_summary(text, arguments.output, arguments.matches)
    return 0


def _as_text(summary: dict[str, Any], lists_items: bool) -> str:
    lines = []
    for item in summary["leaked_items"] if lists_items else ():
        others = f" and {counted(item['matches'] - 1, 'other text')}" * (item["matches"] > 1)
        found = f"{item['best_match']['place']} (recall {item['recall']:.2f}){others}"
        lines.append(one_line(f"{item['place']} is in {found}"))
    rows = []
    for each in summary["test_sets"]:
        counts = (f"{each[key]:,}" for key in ("count", "left_out", "leaked"))
        labels = each["name"], ", ".join(each["fields"]) or "-"
        rows.append([*labels, *counts, f"{each['share']:.2%}"])
    fields = f" ({one_line(', '.join(summary['fields']))})" if summary["fields"] else ""
    notes = [
        f"{counted(summary['count'], 'text')}{fields}: {summary['contaminated']:,} contaminated,"
        f" {summary['clean']:,} clean",
        *_records.template_lines(summary["template"]),
        f"signature: {summary['signature']}",
    ]
    header = ["test set", "field", "items", "too short", "leaked", "share"]
    table = tables.text(tables.Table(header, rows, notes, 2))
    return "\n".join([*lines, "", table]) if lines else table
