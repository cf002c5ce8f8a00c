"""`rouge-fast nearest`: find each text's best matches."""

import json
from bisect import bisect_left
from itertools import accumulate
from math import fsum

from rouge_fast._output import tables
from rouge_fast._search.matching import MAX_LIMIT, Matching
from rouge_fast._utils.errors import counted, one_line
from rouge_fast.cli import _records
from rouge_fast.cli._argument_types import whole_number
from rouge_fast.cli._options import scorer_keywords
from rouge_fast.cli._parser import Parser

_DESCRIPTION = """\
Find each text's best matches in a corpus, or among the other texts, and sum up
the best scores. High scores show memorized texts, or samples that vary little."""

_EXAMPLES = """\
  rouge-fast nearest generations.jsonl --among train/
  rouge-fast nearest answers.txt --among train.jsonl --measure precision
  rouge-fast nearest samples.jsonl --field output --limit 3 -o rows.jsonl"""

_QUANTILES = {"min": 0, "25%": 0.25, "median": 0.5, "75%": 0.75, "90%": 0.9, "99%": 0.99, "max": 1}


def main(argv: list[str]) -> int:
    parser = Parser("nearest", description=_DESCRIPTION, examples=_EXAMPLES)
    _records.add_matching_arguments(parser, "among", 0.0)
    flags = {
        "--limit N": "matches a text (default: 1)",
        "--measure NAME": "what ranks the matches: fmeasure (default), precision or recall",
    }
    parser.add_flags("", flags, limit={"type": whole_number(1, MAX_LIMIT)})
    parser.set_defaults(limit=1, measure="fmeasure")
    _records.add_outputs(parser, {"-o --output FILE": "write each text's matches, as JSONL"})
    arguments = parser.parse_args(argv)
    rule = arguments.metric, arguments.threshold, arguments.role, scorer_keywords(arguments)
    matching = Matching(*rule, limit=arguments.limit, measure=arguments.measure)
    best = _records.match_files(arguments, matching, "among", None, "output")

    count, values = best.total(), sorted(best)
    ranks = list(accumulate(map(best.__getitem__, values)))
    mean = fsum(value * n for value, n in best.items()) / count
    quantiles = {name: values[bisect_left(ranks, q * count)] for name, q in _QUANTILES.items()}
    if arguments.json:
        result = {"signature": matching.signature(), "count": count, "matched": count - best[0]}
        summary = json.dumps(result | {"mean": mean, "quantiles": quantiles}, indent=2)
    else:
        fields = f" ({one_line(', '.join(matching.fields))})" if matching.fields else ""
        notes = [
            f"{counted(count, 'text')}{fields}, of which {best[0]:,} had no match and count as 0",
            f"signature: {matching.signature()}",
        ]
        row = [f"best {arguments.measure}", *(f"{v:.4f}" for v in (mean, *quantiles.values()))]
        summary = tables.text(tables.Table([arguments.metric, "mean", *quantiles], [row], notes))
    _records.show_summary(summary, arguments.output)
    return 0
