"""Scores a pair, and finds the parts of its texts that matched."""

from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from rouge_fast import _core
from rouge_fast._explain.matches import Side, find_matches
from rouge_fast._explain.result import Explanation, Overlap
from rouge_fast._explain.spans import Located, locate_sentences, locate_tokens
from rouge_fast._scoring.engine import Engine
from rouge_fast._scoring.metrics import LSUM, W
from rouge_fast._scoring.results import Score
from rouge_fast._text.inputs import Preparer, as_rows
from rouge_fast._utils.errors import InputError


class _Text(NamedTuple):
    shown: Any  # the str after cleaning and limits, or a tuple of ready tokens
    ready: str | _core.Tokens
    whole: Side
    split: Side


def explain(engine: Engine, prediction: Any, reference: Any, several: bool) -> Explanation:
    """Explain one pair. With `several`, `reference` is a list of texts.

    A user's tokenizer is called once for both the score and the counts, so that they always agree.
    """
    preparer, encoder = engine.preparer(), _core.Encoder(typed=engine.rules.tokenizer is None)
    given: list[tuple[Any, str, int | None]] = [(prediction, "prediction", None)]
    if several:
        rows = as_rows(reference, "references") or preparer.group((), "references")
        given += [(text, "references", i) for i, text in enumerate(rows)]
    else:
        given.append((reference, "reference", None))
    if engine.is_native:  # Score first, so that a text that is too long is refused quickly.
        scores = engine.score_pair(prediction, rows if several else reference, several=several)
    texts = []
    for text, name, member in given:
        preparer.check(text, name, member=member)
        try:
            texts.append(_read(engine, preparer, encoder, text, name))
        except (InputError, TypeError) as error:
            preparer.add_place(error, name, None, member)
            raise
    first, *references = texts
    if not engine.is_native:
        scores = engine.plan.score(first.ready, tuple(text.ready for text in references))
        if preparer.encoder.dropped_letters:
            engine.on_dropped_letters()
    by_reference = tuple(_overlaps(engine, (first, text), i) for i, text in enumerate(references))
    # A reference without tokens does not count, if others have some.
    empty = tuple(i for i, text in enumerate(references) if not text.whole.spans)
    empty *= engine.skips_empty_references and len(empty) < len(references)
    counted = [each for i, each in enumerate(by_reference) if i not in empty]
    rule = engine.multi_reference
    overlaps = {m: _combine([each[m] for each in counted], scores[m], rule) for m in scores}
    return Explanation(tuple(text.shown for text in texts), overlaps, by_reference, rule, empty)


def _read(engine: Engine, preparer: Preparer, encoder: Any, text: Any, name: str) -> _Text:
    rules, edits = engine.rules, engine.rules.edits

    def refine(located: Located) -> Located:
        pairs = zip(*located, strict=True)
        spans = [span for token, span in pairs if not rules.skipped or token not in rules.skipped]
        return Located(preparer.encoder.refine(located.tokens), spans)

    shown = edits.remove_markup(text) if edits.remove_markup else text
    if edits.shorten and name == "prediction":
        shown = edits.shorten(shown)
    text = edits.respell(shown) if edits.respell else shown
    tokens = preparer.cut(text)
    kept = refine(located := Located(tokens, locate_tokens(rules, text, tokens)))
    whole = split = Side(encoder.encode(kept.tokens), kept.spans)
    if rules.tokenizer is None:
        shown = tuple(tokens)
    elif engine.by_sentence:
        sentences = list(map(refine, locate_sentences(rules, text, located)))
        lists = [sentence.tokens for sentence in sentences if sentence.tokens]
        spans = [span for sentence in sentences for span in sentence.spans]
        split = Side(encoder.encode(kept.tokens, lists), spans, len(lists))
    return _Text(shown, text if engine.is_native else split.ready, whole, split)


def _overlaps(engine: Engine, pair: tuple[_Text, _Text], index: int) -> dict[str, Overlap]:
    counted, found = _core.count_pair(engine.plan, pair[0].ready, pair[1].ready), {}
    for metric, (score, *counts) in zip(engine.metrics, counted, strict=True):
        sides = (text.split if metric.family == LSUM else text.whole for text in pair)
        fields: list[Any] = counts if metric.family == W else [*map(int, counts)]
        fields += [*find_matches(metric, *sides), index]
        found[metric.name] = Overlap(score, *fields)
    return found


def _combine(overlaps: list[Overlap], score: Score, rule: str) -> Overlap:
    best = max(overlaps, key=lambda overlap: overlap.score.fmeasure)
    if len(overlaps) == 1 or rule == "best":
        return best
    counts: dict[str, Any] = dict.fromkeys(["hits", "prediction_size", "reference_size"])
    if rule == "pooled":  # Add in order, as the core does. `sum` rounds differently.
        counts = {name: reduce(add, (getattr(each, name) for each in overlaps)) for name in counts}
    return replace(best, score=score, **counts)
