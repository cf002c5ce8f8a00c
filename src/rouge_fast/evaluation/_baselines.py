"""The rows that papers print beside their systems: lead, oracle and human."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rouge_fast._output.layouts import HUMAN, n_sentences, sees_references
from rouge_fast._scoring.method import Method, Scored
from rouge_fast._scoring.options import Options
from rouge_fast._text.markup import cleaner
from rouge_fast._text.rules import splitter
from rouge_fast._utils.errors import IN_COMMAND, InputError, spell_option
from rouge_fast.dialects._base import References, score_and_combine
from rouge_fast.io._fields import as_list


def checked_baselines(names: Iterable[str] | str, *, has_sources: bool) -> list[str]:
    names = names.split(",") if isinstance(names, str) else names
    listed = [name.strip().lower() for name in names]
    for name in listed:
        if not re.fullmatch(r"(lead|oracle)-?[1-9]\d{0,5}|oracle|human", name):
            hint = "choose from lead-3 (any number of sentences), oracle, oracle-5 and human"
            raise InputError(f"unknown baseline {name!r}; {hint}", option="baseline")
        if name != HUMAN and not has_sources:
            raise InputError(
                f"the baseline {name} takes its sentences from the source documents; give them with"
                f" {spell_option('source')}{' or --source-field' * IN_COMMAND.get()}",
                option="source",
            )
    if has_sources and set(listed) <= {HUMAN}:
        hint = f"add {spell_option('baseline', ['lead-3', 'oracle'])}"
        raise InputError(f"sources are only for lead and oracle; {hint}", option="baseline")
    return list(dict.fromkeys(listed))


def score(
    baseline: str, sources: Sequence[Any], references: References, method: Method, workers: int
) -> tuple[References, Scored]:
    """Return a baseline's texts and their scores."""
    try:
        if baseline == HUMAN:
            return references, _human_scores(method, references, workers)
        rows = enumerate(zip(sources, references, strict=True))
        texts = [_extract(baseline, source, each, method, row) for row, (source, each) in rows]
        return texts, method.score_items(texts, references, workers)
    except InputError as error:  # The text of a baseline is no system's prediction.
        side = "references" if baseline == HUMAN or error.side == "references" else None
        raise InputError(error.problem, side=side, row=error.row, option=error.option) from None


def _extract(baseline: str, source: Any, references: Any, method: Method, row: int) -> str:
    """Return the lead or oracle summary of a source."""
    sentences, limit = _sentences(source, method.scorer_options, row), n_sentences(baseline)
    if sees_references(baseline):
        select = method.closest.select_sentences
        try:
            chosen = select(sentences=sentences, references=as_list(references), limit=limit)
        except InputError as error:
            raise InputError(error.problem, side=error.side, row=row, option=error.option) from None
        sentences = [sentences[i] for i in chosen]
    return method.sentence_separator.join(sentences[:limit])


def _human_scores(method: Method, references: References, workers: int) -> Scored:
    """Score each reference against the item's other references, and take each item's mean."""
    lists = list(map(as_list, references))
    if not method.keeps_rules:
        lists = [list(filter(method.closest.tokenize, texts)) for texts in lists]
    for row, texts in enumerate(lists):
        if len(texts) < 2:
            problem = (
                "this item has one reference, but the baseline human scores each against the"
                " others; give it a second, or leave that baseline out"
            )
            raise InputError(problem, row=row, option="baseline")
    pairs = [[(t, texts[:i] + texts[i + 1 :]) for i, t in enumerate(texts)] for texts in lists]
    return score_and_combine(method.score_items, pairs, "mean", workers)


def _sentences(source: Any, options: Options, row: int) -> list[str]:
    """Split by the scorer's splitter if it has one, else at line breaks, else at punctuation."""
    if isinstance(source, str):
        rule, source = options.sentences, cleaner(options.clean)(source)
        if rule in ("newline", "none"):
            rule = "newline" if "\n" in source.strip() else "punctuation"
        source = splitter(rule).cut(source)
    if not isinstance(source, Iterable) or not all(isinstance(each, str) for each in source):
        raise TypeError(f"source[{row}] must be a text or a list of sentences")
    return [" ".join(sentence.split()) for sentence in source if sentence.strip()]
