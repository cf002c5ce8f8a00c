"""`rouge-fast dialects`: the same texts under every scorer's rules."""

import argparse
import shutil
import textwrap
from collections.abc import Iterator
from typing import Any

from rouge_fast._metrics import DEFAULT_METRICS
from rouge_fast._utils.errors import InputError, counted
from rouge_fast.cli._input_options import add_input_arguments, open_pairs
from rouge_fast.cli._options import add_workers_option
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import add_output_options, print_result
from rouge_fast.cli._progress import Progress
from rouge_fast.evaluation._all_dialects import score_by_each_dialect
from rouge_fast.evaluation._tables import Table, percent

_DESCRIPTION = """\
Score the same texts as each well-known scorer would, to find which one made a published number.
'rouge-fast score --dialect NAME' then gives that scorer's result in full."""
_EXAMPLES = """\
  rouge-fast dialects -p predictions.txt -r references.txt
  rouge-fast dialects pairs.jsonl --json"""


def main(argv: list[str] | None = None) -> int:
    parser = Parser("dialects", description=_DESCRIPTION, examples=_EXAMPLES)
    add_input_arguments(parser)
    add_workers_option(parser)
    add_output_options(parser, per_item=False)
    arguments = parser.parse_intermixed_args(argv)
    with open_pairs(arguments) as reader:
        if len(reader.systems) > 1:
            raise InputError(f"dialects takes one system, but got {', '.join(reader.systems)}")
        count, results = score_by_each_dialect(reader, arguments.workers, Progress)
    document = {"signature": results[0]["signature"], "count": count, "dialects": results}
    print_result(arguments, _table(results, count, arguments), document)
    return 0


def _table(results: list[dict[str, Any]], count: int, arguments: argparse.Namespace) -> Table:
    rows = [
        [result["dialect"], "yes" if result["stemmed"] else "no"]
        + [percent(result["scores"].get(metric, {}).get("fmeasure")) for metric in DEFAULT_METRICS]
        for result in results
    ]
    reasons = {}
    for name, result in {result["dialect"]: result for result in results}.items():
        here = [f"Here, {warning.rstrip('.')}." for warning in result["warnings"]]
        reasons[name] = " ".join([result["why"], *here])
    if arguments.format == "text":
        explained = ["", *_side_by_side(reasons), ""]
    else:
        explained = [f"{name}: {reason}" for name, reason in reasons.items()]
    notes = [
        f"F for {counted(count, 'pair')}, each under the name that its scorer gives it",
        *explained,
        f"signature: {results[0]['signature']}",
    ]
    return Table(["dialect", "stemmed", *DEFAULT_METRICS], rows, notes, n_labels=2)


def _side_by_side(reasons: dict[str, str]) -> Iterator[str]:
    indent = max(map(len, reasons)) + 2
    width = min(max(shutil.get_terminal_size((100, 0)).columns, 60), 120)
    for name, reason in reasons.items():
        yield textwrap.fill(
            reason,
            width,
            initial_indent=name.ljust(indent),
            subsequent_indent=" " * indent,
            break_on_hyphens=False,
            break_long_words=False,
        )
