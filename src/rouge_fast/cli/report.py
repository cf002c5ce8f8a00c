"""`rouge-fast report`: one HTML page that shows where the scores come from."""

from rouge_fast._output.page import render
from rouge_fast._utils.errors import counted, one_line
from rouge_fast._utils.progress import Progress
from rouge_fast.cli import _evaluating
from rouge_fast.cli._argument_types import whole_number
from rouge_fast.cli._options import option_paths
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import show
from rouge_fast.evaluation._comparison import compared
from rouge_fast.evaluation._files import score_files
from rouge_fast.evaluation._report import MOST_ITEMS, TITLE, refuse_other_than_html
from rouge_fast.evaluation._report_data import ReportData
from rouge_fast.io._atomic import output_file

_DESCRIPTION = """\
Write one self-contained HTML page: findings in plain sentences, scores with intervals, charts, and
the worst, best and most different items with their matches marked. With several systems, the first
is the baseline."""
_EXAMPLES = """\
  rouge-fast report pairs.jsonl -o report.html
  rouge-fast report -r references.txt -p baseline.txt -p system.txt -o report.html"""


def main(argv: list[str]) -> int:
    parser = Parser("report", description=_DESCRIPTION, examples=_EXAMPLES)
    _evaluating.add_evaluation_options(parser, tests=True)
    flags = {
        "-o --output FILE": "the page; - is standard output",
        "--items N": "how many in each list (default: 10); 0 keeps texts, words and ids out",
        "--title TEXT": "the page's heading",
    }
    items = {"type": whole_number(0, MOST_ITEMS), "default": 10}
    parser.add_flags("output", flags, output={"required": True}, items=items)
    parser.set_defaults(title=TITLE)
    arguments = _evaluating.parse_arguments(parser, argv)
    refuse_other_than_html(arguments.output)
    with _evaluating.open_evaluation(arguments, for_page=True, compares=True) as (scores, reader):
        data = ReportData(arguments.items, reader.paths)
        data.watch(scores)
        inputs = [*reader.paths, *option_paths(arguments)]
        with output_file(arguments.output, inputs=inputs) as file:
            score_files(scores, reader, None)
            comparison = compared(scores, _evaluating.resampling_of(arguments))
            with Progress("Marking matches"):
                file.write(render(data.page(comparison, arguments.title)))
    if arguments.output != "-":
        count = counted(scores.systems[0].n_items or scores.count, "item")
        show(f"wrote {one_line(arguments.output)} ({count})")
    return 0
