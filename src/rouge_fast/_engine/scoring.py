"""Scores pairs and batches under a scorer's options."""

from __future__ import annotations

from collections.abc import Sized
from functools import partial
from itertools import islice
from typing import Any

from rouge_fast import _core
from rouge_fast._core import Column, Plan, Table
from rouge_fast._engine.arrays import ids_among
from rouge_fast._engine.inputs import Preparer, as_rows
from rouge_fast._engine.text.rules import TextRules, plain_tokens, split_at_punctuation
from rouge_fast._metrics import LSUM, REFERENCE_RULES, Metric
from rouge_fast._utils.errors import (
    NAMES_FLAGS,
    InputError,
    spell_option,
    warn,
    warn_of_dropped_letters,
)
from rouge_fast._utils.parallel import count_workers, run_chunks

_BLOCK_ROWS = 256
_BLOCK_ROWS_FOR_THREADS = 4096
_SAMPLE_ROWS = 24
_SAMPLE_CHARACTERS = 1000


class Engine:
    """Holds a scorer's checked options, and the core's plan for them."""

    def __init__(
        self,
        metrics: tuple[Metric, ...],
        rules: TextRules,
        multi_reference: str,
        beta: float,
        score_type: type[tuple[Any, ...]],
    ) -> None:
        self.metrics = metrics
        self.rules = rules
        self.multi_reference = multi_reference
        self.beta = beta
        self.by_sentence = any(metric.family == LSUM for metric in metrics)
        self.checks_newlines = (
            self.by_sentence and rules.sentences == "newline" and bool(rules.tokenizer)
        )
        self.is_native = rules.is_native(self.by_sentence)
        self.plan = Plan(
            metrics,
            score_type,
            tokenizer=rules.built_in or 0,
            porter=rules.stemmer == "porter",
            stop_words=map(str, rules.stop_words) if self.is_native else (),
            punctuation=rules.sentences == "punctuation",
            rule=REFERENCE_RULES.index(multi_reference),
            beta=beta,
            max_tokens=rules.max_tokens,
            on_dropped_letters=warn_of_dropped_letters,
            ignored_ids=ids_among(rules.skipped) if rules.tokenizer is None else (),
            jieba=rules.jieba,
        )

    def preparer(self) -> Preparer:
        return Preparer(self.rules, self.by_sentence, self.plan)

    def tokenize(self, text: Any) -> list[Any]:
        preparer = self.preparer()
        preparer.check(text, "text")
        if self.is_native:
            return self.plan.tokenize(text)
        tokens = preparer.tokens(text)
        return plain_tokens(tokens) if self.rules.tokenizer is None else tokens

    def score_pair(self, prediction: Any, reference: Any, *, several: bool) -> dict[str, Any]:
        preparer = self.preparer()
        scores = self.plan.score(
            preparer.text(prediction, "prediction"),
            (
                preparer.group(reference, "references")
                if several
                else preparer.text(reference, "reference")
            ),
        )
        if preparer.dropped_letters:
            warn_of_dropped_letters()
        return scores

    def score_batch(self, predictions: Any, references: Any, workers: int) -> tuple[int, bytes]:
        """Return the number of rows, and their scores as `Scores` stores them."""
        count_workers(workers)
        preparer = self.preparer()
        in_blocks = preparer.gains_from_blocks(predictions, references)
        if in_blocks or (not self.is_native and self.rules.tokenizer is not None):
            # Tokenizing may take long, so refuse unequal counts first.
            predictions = as_rows(predictions, "predictions")
            references = as_rows(references, "references")
            _require_equal_counts(predictions, references)
        if in_blocks:
            count, dropped = len(predictions), None
            data = self._score_blocks(preparer, predictions, references, workers)
        else:
            left = preparer.column(predictions, "predictions")
            right = preparer.column(references, "references", grouped=True)
            _require_equal_counts(left, right)
            count, (data, dropped) = len(left), self._score_columns(left, right, workers)

        if dropped:
            warn_of_dropped_letters(side=dropped[0], row=dropped[1])
        elif preparer.dropped_letters:
            warn_of_dropped_letters()
        else:
            self.check_newlines(
                left if self.is_native else predictions, right if self.is_native else references
            )
        return count, data

    def _score_columns(
        self, left: Column, right: Column, workers: int
    ) -> tuple[bytes, tuple[str, int] | None]:
        """Return the scores, and the side and row of the first text that lost most letters."""
        table = Table(3 * len(self.metrics), len(left))
        size = left.size + right.size
        nanoseconds = size * max(40.0 if self.rules.jieba else 1.0, size / (len(left) or 1) / 2000)
        task = partial(self.plan.score_rows, left, right, table)
        dropped = next(filter(None, run_chunks(task, len(left), workers, nanoseconds)), None)
        return table.take(), dropped

    def _score_blocks(
        self, preparer: Preparer, predictions: Any, references: Any, workers: int
    ) -> bytes:
        """Encode and score a few rows at a time, while their tokens are in the CPU's cache."""
        size = _BLOCK_ROWS if workers == 1 else _BLOCK_ROWS_FOR_THREADS
        lines = [bytearray() for _ in range(3 * len(self.metrics))]
        for first in range(0, len(predictions), size):
            rows = slice(first, first + size)
            preparer.start_block()
            left = preparer.column(predictions[rows], "predictions", first=first)
            right = preparer.column(references[rows], "references", grouped=True, first=first)
            try:
                data, _ = self._score_columns(left, right, workers)
            except InputError as error:
                raise error._at(row=first + (error.row or 0)) from None
            length = len(data) // len(lines)
            for k, line in enumerate(lines):
                line += data[k * length : (k + 1) * length]
        return b"".join(lines)

    def check_newlines(self, predictions: Any, references: Any) -> None:
        """Warn if rougeLsum gets prose on one line. Each side is a Column or a checked sequence."""
        if not self.checks_newlines:
            return
        sides = {"predictions": predictions, "references": references}
        lacking = [name for name, side in sides.items() if _lacks_newlines(_sample(side))]
        if lacking:
            marker = f" or {spell_option('sentence_marker')}" if NAMES_FLAGS.get() else ""
            warn(
                f"rougeLsum takes each line for a sentence, but the {' and '.join(lacking)} have"
                " several sentences and no newline; put one between sentences, or use"
                f" {spell_option('sentences', 'punctuation')}{marker}",
                side=lacking[0] if len(lacking) == 1 else None,
                option="sentences",
            )


def _require_equal_counts(predictions: Sized, references: Sized) -> None:
    if len(predictions) != len(references):
        raise InputError(
            f"got {len(predictions)} predictions but {len(references)} references; give one"
            " reference, or one list of references, for each prediction"
        )


def _sample(rows: Any) -> list[str]:
    """Return the texts of evenly spaced rows."""
    picks = range(0, len(rows), -(-len(rows) // _SAMPLE_ROWS) or 1)
    items = [rows.row(i) if isinstance(rows, Column) else rows[i] for i in picks]
    texts = [text for item in items for text in ([item] if isinstance(item, str) else item)]
    return [text for text in texts if isinstance(text, str)]  # a list may have changed since


def _lacks_newlines(texts: list[str]) -> bool:
    """Return whether no text has a newline, though a quarter or more have several sentences."""
    if any("\n" in text.strip() for text in texts):
        return False
    several = filter(_has_several_sentences, texts)
    return bool(texts) and next(islice(several, (len(texts) - 1) // 4, None), None) is not None


def _has_several_sentences(text: str) -> bool:
    sentences = filter(_core.is_word, split_at_punctuation(text[:_SAMPLE_CHARACTERS]))
    return len(list(islice(sentences, 2))) == 2
