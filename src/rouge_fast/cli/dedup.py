"""`rouge-fast dedup`: drop the records whose text nearly repeats another."""

import json

from rouge_fast._search.matching import Matching
from rouge_fast._utils.errors import counted
from rouge_fast.cli import _records
from rouge_fast.cli._options import scorer_keywords
from rouge_fast.cli._parser import Parser

_DESCRIPTION = """\
Go through the records in order, and drop each whose request has an F above the
threshold against one that was kept, in every field. To find test questions
inside longer documents, use 'rouge-fast contamination'."""

_EXAMPLES = """\
  rouge-fast dedup train.jsonl -o kept.jsonl
  rouge-fast dedup prompts.csv --threshold 0.8 -o kept.csv --dropped dropped.jsonl
  rouge-fast dedup chats.jsonl --role user -o kept.jsonl
  rouge-fast dedup new.jsonl --against old.jsonl -o kept.jsonl"""

_OUTPUTS = {
    "-o --output FILE": "write the kept records, in the input's format",
    "--dropped FILE": "write each dropped text, its match and score, as JSONL",
}


def main(argv: list[str]) -> int:
    parser = Parser("dedup", description=_DESCRIPTION, examples=_EXAMPLES)
    _records.add_matching_arguments(parser, "against", 0.7)
    parser.add_flags("", _records.KEEP_TEMPLATE)
    _records.add_outputs(parser, _OUTPUTS)
    arguments = parser.parse_args(argv)
    rule = arguments.metric, arguments.threshold, arguments.role, scorer_keywords(arguments)
    matching = Matching(*rule, keep_template=arguments.keep_template)
    best = _records.match_files(arguments, matching, "against", "output", "dropped")

    count, n_kept, n_empty = best.total(), best[0], matching.n_empty
    signature, template = matching.signature(), list(matching.template.pieces)
    if arguments.json:
        counts = {"count": count, "kept": n_kept, "dropped": count - n_kept, "empty": n_empty}
        summary = json.dumps({"signature": signature, **counts, "template": template}, indent=2)
    else:
        lines = [f"{counted(count, 'text')}: {n_kept:,} kept, {count - n_kept:,} dropped"]
        if n_empty:
            lines.append(f"{n_empty:,} of the kept had too few tokens to match anything")
        if not (arguments.output or arguments.dropped):
            lines.append("nothing was written; give -o FILE or --dropped FILE")
        summary = "\n".join([*lines, *_records.template_lines(template), f"signature: {signature}"])
    _records.show_summary(summary, arguments.output, arguments.dropped)
    return 0
