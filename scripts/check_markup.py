"""Check on real corpora that each warning about the input is of something that is really there.

Every text field of each *.jsonl.gz file in the folder goes through the command's input checks, and
every text through the table of markup. Plain tests that share nothing with the table confirm each
finding. The script also counts the texts whose tokens cleaning would change without a warning.
"""

import argparse
import gzip
import html
import json
import sys
import tempfile
from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path

from rouge_fast import Scorer
from rouge_fast._engine.text.markup import CLEANERS, MARKUP, Markup
from rouge_fast._utils.errors import RougeWarning, collected_warnings
from rouge_fast.evaluation._input_checks import InputChecks
from rouge_fast.io._pairs import PairReader

TEXT_FIELDS = ("prediction", "references", "text", "instruction", "sentences", "document")
KNOWN = {
    "reasoning": ["<think>", "</think>", "<|channel|>"],
    "special-tokens": [
        "<s>",
        "</s>",
        "<pad>",
        "<unk>",
        "[unk]",
        "[sep]",
        "<|",
        "rb-",
        "sb-",
        "cb-",
    ],
    "subwords": ["@@ ", " ##", "▁", "ġ"],
    None: ["<n>", "<q>", "<t>", "[x_sep]", "\\n"],
}


class TagCounter(HTMLParser):
    count = 0

    def handle_starttag(self, tag: str, attrs: object = None) -> None:
        self.count += 1

    handle_endtag = handle_starttag


def is_really_there(kind: Markup, text: str) -> bool:
    if kind.option != "html":
        return any(known in text.lower() for known in KNOWN[kind.option])
    parser = TagCounter()
    parser.feed(text)
    return parser.count > 0 or html.unescape(text) != text


def read_fields(path: Path) -> dict[str, list[str]]:
    fields = defaultdict(list)
    with gzip.open(path) as lines:
        for record in map(json.loads, lines):
            for name in filter(record.__contains__, TEXT_FIELDS):
                fields[name] += [record[name]] if isinstance(record[name], str) else record[name]
    return fields


def warnings_about(texts: list[str]) -> list[RougeWarning]:
    with tempfile.TemporaryDirectory() as folder, collected_warnings() as warnings:
        path = Path(folder, "texts.jsonl")
        path.write_text("\n".join(json.dumps({"prediction": t, "reference": "a"}) for t in texts))
        with PairReader(path) as reader:
            checks = InputChecks(reader.systems)
            for chunk in reader:
                checks.add(chunk)
            checks.warn()
    return [warning._at(place=f"text {warning.row}" * bool(warning.row)) for warning in warnings]


def check(name: str, texts: list[str]) -> bool:
    print(f"{name}: {len(texts):,} texts")
    passed, marked, options = True, set(), set()
    for kind in MARKUP:
        found = [text for text in texts if kind.find(text)]
        false = [text for text in found if not is_really_there(kind, text)]
        if found:
            text = (false or found)[0]
            at = text.find(kind.find(text) or "")
            example = text[max(0, at - 30) : at + 40]
            print(f"  {kind.description} in {len(found):,}, {len(false)} unconfirmed: {example!r}")
            options.add("clean" if kind.option else "sentence_marker")
        passed &= not false
        marked.update(found)

    warnings = warnings_about(texts)
    has_wordless = not all(any(map(str.isalnum, text)) for text in texts)
    for warning in warnings:
        is_true = warning.option in options or (has_wordless and "nothing" in warning.problem)
        print(f"  {'warning' if is_true else 'FALSE WARNING'}: {warning}")
        passed &= is_true
    for option in options - {warning.option for warning in warnings}:
        print(f"  NO WARNING names {option}")
        passed = False

    plain, cleaned = Scorer().tokenize, Scorer(clean=CLEANERS).tokenize
    if changed := [text for text in texts if text not in marked and plain(text) != cleaned(text)]:
        print(f"  cleaning also changes {len(changed):,}, such as {min(changed, key=len)[:150]!r}")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    results = [
        check(f"{path.name}, {field}", texts)
        for path in sorted(parser.parse_args().data.glob("*.jsonl.gz"))
        for field, texts in read_fields(path).items()
    ]
    if not results:
        parser.error("the folder has no *.jsonl.gz file with texts")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
