"""Scores the same texts by the rules of every dialect."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from rouge_fast._utils.progress import Progress
from rouge_fast.dialects._registry import OWN, dialect_class, method_for, names
from rouge_fast.dialects._search_space import is_chinese
from rouge_fast.evaluation._files import items_of
from rouge_fast.evaluation._scoring import Evaluation, as_json
from rouge_fast.evaluation._text_checks import TextChecks
from rouge_fast.io._fields import as_list
from rouge_fast.io._pairs import PairReader
from rouge_fast.io._table import Table, concatenate

_OWN_DESCRIPTION = (
    "Lin's definitions, on the case-folded words of any script. rougeL is over the whole texts and "
    "rougeLsum over their sentences. Takes the best reference and the plain mean."
)
_FIRST_ONLY = " It takes one reference, so it was given the first (--multi-reference first)."


def read_checked(reader: PairReader, fixed: Mapping[str, Any]) -> Table:
    """Read all the items, and warn about what may lower their scores by accident."""
    chunk = concatenate(reader)
    given = fixed.get("clean", ())
    method = method_for(OWN, metrics=["rouge1"], **{**fixed, "clean": ["none", *given]})
    method.keeps_rules = True
    evaluation = Evaluation(method, reader.systems, checks=TextChecks(method, given))
    evaluation.add(items_of(chunk))
    evaluation.finish(reader.items_of_samples)
    return chunk


def score_by_each_dialect(
    chunk: Table, reader: PairReader, fixed: Mapping[str, Any], workers: int
) -> dict[str, Any]:
    """Return the JSON of ``rouge-fast dialects``. Each is given the options in `fixed`."""
    several = any(len(as_list(texts)) > 1 for texts in chunk.references)
    segments = is_chinese([as_list(texts)[0] for texts in chunk.references]) and find_spec("jieba")
    runs = [(OWN, _OWN_DESCRIPTION, {**fixed, "stemmer": stemmer}) for stemmer in (None, "porter")]
    for dialect in map(dialect_class, names()[1:]):
        if dialect.tokenizer != "jieba" or segments:
            why, options = dialect.description, dict(fixed)
            if several and not dialect.own_reference_rules:
                why, options = why + _FIRST_ONLY, options | {"multi_reference": "first"}
            stemmers = [s for s in (None, "porter") if s in dialect.options["stemmer"].choices]
            runs += [(dialect.name, why, options | {"stemmer": stemmer}) for stemmer in stemmers]

    results = []
    for name, why, options in Progress("Scoring", "dialects").over(runs):
        evaluation = Evaluation(method_for(name, **options), reader.systems, workers=workers)
        evaluation.add(items_of(chunk))
        result = {"dialect": name, "stemmed": bool(options["stemmer"]), "why": why}
        result["signature"] = evaluation.signature + reader.signature
        result["scores"] = as_json(evaluation.systems[0].corpus())
        results.append(result | {"warnings": list(map(str, evaluation.warnings.values()))})
    return {"signature": results[0]["signature"], "count": chunk.size, "dialects": results}
