"""`rouge-fast dialects`: the same texts under every scorer's rules."""

import argparse
import re
import shutil
import textwrap
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import rouge_fast
from rouge_fast._utils.errors import InputError, counted
from rouge_fast.cli._formatting import Table, add_output_options, percent, print_result
from rouge_fast.cli._input_options import add_input_arguments, open_pairs
from rouge_fast.cli._locator import Locator
from rouge_fast.cli._options import add_workers_option
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._progress import Progress
from rouge_fast.cli._tally import Tally
from rouge_fast.dialects._base import Rules, ScorerRules, by_metric
from rouge_fast.dialects._registry import DIALECTS, RougeChineseAfterJieba, Settings
from rouge_fast.evaluation._input_checks import InputChecks
from rouge_fast.io._fields import as_list
from rouge_fast.io._pairs import Chunk, joined

_DESCRIPTION = """\
Score the same texts as each well-known scorer would, to find which one made a published number.
'rouge-fast score --dialect NAME' then gives that scorer's result in full."""
_EXAMPLES = """\
  rouge-fast dialects -p predictions.txt -r references.txt
  rouge-fast dialects pairs.jsonl --json"""

_METRICS = ("rouge1", "rouge2", "rougeL", "rougeLsum")
_OWN_WHY = (
    "Lin's definitions, on the case-folded words of any script. rougeL is over the whole texts and "
    "rougeLsum over their lines. Takes the best reference and the plain mean."
)
_FIRST_ONLY = " It takes one reference, so it was given the first."


def main(argv: list[str] | None = None) -> int:
    parser = Parser("dialects", description=_DESCRIPTION, examples=_EXAMPLES)
    add_input_arguments(parser)
    add_workers_option(parser)
    add_output_options(parser, per_item=False)
    arguments = parser.parse_intermixed_args(argv)
    with open_pairs(arguments) as reader:
        if len(reader.systems) > 1:
            raise InputError(f"dialects takes one system, but got {', '.join(reader.systems)}")
        pairs = joined(reader)
    oddities = InputChecks(reader.systems)
    oddities.add(pairs)
    oddities.warn()

    runs = list(_runs(pairs, arguments.workers))
    results = []
    with Progress("Scoring", "dialects") as progress:
        for name, stemmed, why, rules, given in runs:
            results.append(
                {"dialect": name, "stemmed": stemmed, "why": why, **_score(rules, given)}
            )
            progress.update(len(results), len(results) / len(runs))
    document = {"signature": results[0]["signature"], "count": pairs.size, "dialects": results}
    print_result(arguments, _table(results, pairs.size, arguments), document)
    return 0


def _runs(pairs: Chunk, workers: int) -> Iterator[tuple[str, bool, str, Rules, Chunk]]:
    for stemmer in (None, "porter"):
        own = ScorerRules(rouge_fast.Scorer(metrics=_METRICS, stemmer=stemmer), workers)
        yield "rouge-fast", bool(stemmer), _OWN_WHY, own, pairs
    lists = list(map(as_list, pairs.references))
    firsts = pairs._replace(references=[texts[0] for texts in lists])
    several = any(len(texts) > 1 for texts in lists)
    for name, dialect in DIALECTS.items():
        if dialect is RougeChineseAfterJieba and not (_is_chinese(firsts) and find_spec("jieba")):
            continue
        cut = several and not dialect.several_references
        for stemmed in sorted(dialect.stemming):
            rules = dialect(Settings(dialect.usual_metrics, stemmed, workers))
            yield name, stemmed, dialect.why + _FIRST_ONLY * cut, rules, firsts if cut else pairs


def _is_chinese(pairs: Chunk) -> bool:
    han = re.compile("[\u4e00-\u9fff]{2}")
    return 10 * sum(bool(han.search(str(text))) for text in pairs.references) > pairs.size


def _score(rules: Rules, pairs: Chunk) -> dict[str, Any]:
    tally = Tally()
    with warnings.catch_warnings(record=True) as caught:
        tally.add(Locator().score(rules, pairs, 0), pairs.size)
    return {
        "signature": rules.signature,
        "scores": by_metric(tally.figures()),
        "warnings": [str(warning.message) for warning in caught],
    }


def _table(results: list[dict[str, Any]], count: int, arguments: argparse.Namespace) -> Table:
    rows = [
        [result["dialect"], "yes" if result["stemmed"] else "no"]
        + [percent(result["scores"].get(metric, {}).get("fmeasure")) for metric in _METRICS]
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
    return Table(["dialect", "stemmed", *_METRICS], rows, notes, n_labels=2)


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
