"""Chooses the sentences of a document that score best."""

from typing import Any

from rouge_fast._core import Column, EncodedTexts, Plan
from rouge_fast._scoring.engine import Engine
from rouge_fast._text.inputs import Preparer, as_rows
from rouge_fast._text.rules import BUILT_IN, CORE_SPLITTERS

_SPLIT_AT_SPACES = Plan((), tuple, tokenizer=BUILT_IN.index("whitespace"))


def select_sentences(engine: Engine, sentences: Any, references: Any, limit: int) -> list[int]:
    if engine.multi_reference != "best" and engine.skips_empty_references:
        references = as_rows(references, "references")
        engine.preparer().group(references, "references")  # This checks them.
        references = list(filter(engine.tokenize, references)) or list(references)
    # Plain lists skip the preparer, which would cost a short document a quarter of its time.
    is_direct = engine.is_native and engine.rules.edits.only_cleans and not engine.rules.punkt
    if is_direct and type(sentences) is type(references) is list:
        left = Column.from_objects(tuple(sentences), False)
        right = Column.from_objects(tuple(references), False)
        clean = engine.rules.edits.remove_markup
        if left and right and not (clean and (clean.hinted_rows(left) or clean.hinted_rows(right))):
            return _select_in_core(engine, left, right, limit)
    preparer, sentences = engine.preparer(), as_rows(sentences, "sentences")
    if _reads_line_by_line(engine, sentences):
        left = preparer.column(sentences, "sentences")
        chosen = _select_in_core(engine, left, preparer.column(references, "references"), limit)
    else:
        chosen = _select_by_joining(engine, preparer, sentences, references, limit)
    if preparer.encoder.dropped_letters:
        engine.on_dropped_letters()
    return chosen


def _select_in_core(engine: Engine, sentences: Column, references: Column, limit: int) -> list[int]:
    texts = EncodedTexts(engine.plan, sentences, references, "sentences")
    if texts.dropped_letters:
        engine.on_dropped_letters(**texts.dropped_letters)
    return texts.select_greedily(limit)


def _reads_line_by_line(engine: Engine, lines: tuple[Any, ...]) -> bool:
    """Return whether the lines give the same tokens and sentences apart as joined."""
    rules, clean = engine.rules, engine.rules.edits.remove_markup
    has_markup = clean and any(isinstance(line, str) and clean(line) != line for line in lines)
    splits_in_python = engine.by_sentence and rules.sentences not in CORE_SPLITTERS
    is_joined = has_markup or splits_in_python or callable(rules.tokenizer)
    return rules.edits.only_cleans and not is_joined


def _select_by_joining(
    engine: Engine, preparer: Preparer, lines: tuple[Any, ...], references: Any, limit: int
) -> list[int]:
    """Join and tokenize each candidate summary, as a user's function may read across lines."""
    for i, line in enumerate(lines):
        preparer.check(line, "sentences", i)
    group = preparer.group(references, "references")

    def summed_f(indices: list[int]) -> float:
        summary = preparer.text("\n".join(lines[i] for i in indices), "sentences", remember=False)
        total = 0.0
        for score in engine.plan.score(summary, group).values():
            total += score[2]  # in order, which the built-in sum does not promise
        return total

    chosen: list[int] = []
    best = 0.0
    for _ in range(min(limit, len(lines))):
        summaries = [sorted([*chosen, i]) for i in range(len(lines)) if i not in chosen]
        totals = list(map(summed_f, summaries))
        if max(totals) <= best:
            break
        best = max(totals)
        chosen = summaries[totals.index(best)]
    return chosen


def select_as_bertsum(lines: bytes, limit: int) -> list[int]:
    """Return the sentences in the order chosen. The first line is the abstract."""
    column = Column.from_lines(lines)
    texts = EncodedTexts(_SPLIT_AT_SPACES, column, column, "sentences")
    return texts.select_as_bertsum(min(limit, len(column)))
