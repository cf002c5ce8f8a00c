"""Searches files for the items of test sets, and writes out the clean records and the matches."""

import json
from copy import copy, deepcopy
from itertools import repeat
from typing import Any

from rouge_fast._search.collection import Texts
from rouge_fast._search.files import Outputs, Source, describe
from rouge_fast._search.leak_finder import Found, LeakFinder
from rouge_fast.io._json import remove_records
from rouge_fast.io._records import Records


class FileContamination:
    """Reads the test sets when it is made. Then `run` it once."""

    def __init__(self, finder: LeakFinder, test_sets: list[Source]) -> None:
        self._finder = finder
        self._test_sets = {each.records.name: each for each in test_sets}
        self._items: list[dict[str, Any]] = []  # each test item, as the output describes it
        self._leaked: dict[int, dict[str, Any]] = {}
        for name, source in self._test_sets.items():
            finder.add_test_set(name, batches := list(source.batches()))
            for texts in batches:
                for row, text in enumerate(texts.joined()):
                    self._items.append({"set": name, **_describe(texts, row), "text": text})
        finder.index_items()

    def run(self, source: Source, outputs: Outputs, workers: int) -> dict[str, Any]:
        """Return the result as --json prints it."""
        (clean, matches), finder, documents = outputs, self._finder, source.records.plan.documents
        n_contaminated = n_checked = 0
        for texts in source.batches("Searching"):
            self._check_wrappers(source.records, documents[n_checked:])
            documents[:] = documents if clean else ()
            n_checked = len(documents)
            rows, found = finder.search(texts, workers)
            n_contaminated += len(rows)
            for leak in found:
                self._count(texts, leak)
            for leak in finder.pairs(texts.take(rows)) if matches else ():
                print(self._match_line(_describe(texts, rows[leak.text]), leak), file=matches)
            if clean and texts.table:
                clean.write(clean.spell(texts.table), set(rows))
        self._check_wrappers(source.records, documents[n_checked:])  # Those had no records.
        finder.reader.chats.check_roles()
        return {
            "signature": finder.signature(),
            "fields": list(source.fields),
            "count": finder.n_texts,
            "contaminated": n_contaminated,
            "clean": finder.n_texts - n_contaminated,
            "leaked": len(self._leaked),
            "template": list(finder.template.pieces),
            "test_sets": [
                {"name": name, "fields": list(self._test_sets[name].fields)}
                | dict(zip(("count", "leaked", "left_out", "share"), counts[1:], strict=True))
                for name, counts in finder.shares().items()
            ],
            "leaked_items": [self._items[i] | self._leaked[i] for i in sorted(self._leaked)],
        }

    def _check_wrappers(self, records: Records, documents: list[Any]) -> None:
        """Refuse JSON that has a leak outside its records, unless the user chose what to search."""
        plan, file = copy(records.plan), records.file
        if documents and file and plan.wants_every_string and file.options.records is None:
            plan.documents = deepcopy(documents)
            remove_records(file, plan, repeat(False))
            rest = self._finder.reader.read([{"rest": plan.documents}], "texts")
            for leak in self._finder.pairs(rest):
                problem = f"{self._items[leak.item]['place']} stands outside the records"
                hint = "choose the list with --records NAME, or every list with --records '*'"
                raise file.error(None, f"the test item of {problem}; {hint}", "records")

    def _count(self, texts: Texts, leak: Found) -> None:
        """Remember only the earliest text with the highest recall, so that memory stays bounded."""
        found = self._leaked.setdefault(leak.item, {"matches": 0, "recall": 0.0})
        found["matches"] += leak.n_texts
        if leak.recall > found["recall"]:
            found |= {"recall": leak.recall, "best_match": _describe(texts, leak.text)}

    def _match_line(self, text: dict[str, Any], leak: Found) -> str:
        tokenize = self._finder.scorer.tokenize
        tokens = [t for field in self._finder.items[leak.item] for t in (*tokenize(field), "")]
        line = text | {f"test_{key}": value for key, value in self._items[leak.item].items()}
        shared = " ".join(tokens[leak.offset : leak.offset + leak.size])
        return json.dumps(line | {"recall": leak.recall, "ngram": shared}, ensure_ascii=False)


def _describe(texts: Texts, row: int) -> dict[str, Any]:
    return {**describe(texts.table, row, texts.first), **texts.table.where(row)}
