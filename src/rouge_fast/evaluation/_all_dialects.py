"""Scores the same texts by the rules of every dialect."""

import re
from importlib.util import find_spec
from typing import Any

from rouge_fast._utils.errors import collected_warnings
from rouge_fast._utils.progress import Silent
from rouge_fast.dialects._registry import OWN, dialect_class, get, names
from rouge_fast.evaluation._input_checks import InputChecks
from rouge_fast.evaluation._scoring import Evaluation, as_json
from rouge_fast.io._fields import as_list
from rouge_fast.io._pairs import PairReader, joined

_OWN_DESCRIPTION = (
    "Lin's definitions, on the case-folded words of any script. rougeL is over the whole texts and "
    "rougeLsum over their lines. Takes the best reference and the plain mean."
)
_FIRST_ONLY = " It takes one reference, so it was given the first."


def score_by_each_dialect(
    reader: PairReader, workers: int, progress: type[Silent]
) -> tuple[int, list[dict[str, Any]]]:
    """Return the number of items, and the "dialects" of that command's JSON."""
    chunk = joined(reader)
    checks = InputChecks(reader.systems)
    checks.add(chunk)
    checks.warn()
    firsts = [as_list(texts)[0] for texts in chunk.references]
    several = any(len(as_list(texts)) > 1 for texts in chunk.references)
    runs = [(OWN, stemmed, _OWN_DESCRIPTION, chunk.references) for stemmed in (False, True)]
    for dialect in map(dialect_class, names()[1:]):
        if dialect.tokenizer != "jieba" or (_is_chinese(firsts) and find_spec("jieba")):
            cut = several and not dialect.several_references
            why, references = (
                dialect.description + _FIRST_ONLY * cut,
                firsts if cut else chunk.references,
            )
            stemming = sorted(map(bool, dialect.options["stemmer"].choices))
            runs += [(dialect.name, stemmed, why, references) for stemmed in stemming]

    results = []
    with progress("Scoring", "dialects") as stage:
        for name, stemmed, why, references in runs:
            scorer = get(name, stemmer="porter" if stemmed else None)
            evaluation = Evaluation(scorer, reader.systems, workers=workers)
            with collected_warnings() as warnings:
                evaluation.add(chunk.predictions, references, chunk.locate)
            result = {"dialect": name, "stemmed": stemmed, "why": why}
            result["signature"] = scorer.signature + reader.signature
            result["scores"] = as_json(evaluation.systems[0].corpus())
            results.append(result | {"warnings": list(map(str, warnings))})
            stage.update(len(results), len(results) / len(runs))
    return chunk.size, results


def _is_chinese(texts: list[str]) -> bool:
    han = re.compile("[\u4e00-\u9fff]{2}")
    return 10 * sum(bool(han.search(text)) for text in texts) > len(texts)
