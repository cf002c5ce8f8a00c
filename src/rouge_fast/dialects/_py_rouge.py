"""The package py-rouge."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, ClassVar

from rouge_fast._scoring.method import Scored
from rouge_fast._utils.arguments import as_float
from rouge_fast._utils.errors import InputError, dropped_letters, spell_option
from rouge_fast.compat._ports import count
from rouge_fast.compat.py_rouge import _rules
from rouge_fast.dialects._base import COMMON_OPTIONS, POOLED, SENTENCES, Dialect, Option, References
from rouge_fast.io._fields import as_list


class PyRougePackage(Dialect):
    name = "py-rouge"
    description = (
        "Cuts both texts at 665 characters, reads only a-z and 0-9, also stems irregular forms "
        "and pools references. Its rougeL is summary-level, like rougeLsum, and rises by several "
        "points under its README's weight of 1.2."
    )
    metric_pattern = "rouge([1-9]|L|W)"
    metrics_in_words = "rouge1 to rouge9, rougeL and rougeW"
    options: ClassVar = COMMON_OPTIONS | {
        "stemmer": Option("porter", ("porter", None), "always"),
        "limit_bytes": Option(665, signed="always", usual=(0, 75, 275)),
        "weight_factor": Option(1.0, signed="always", usual=(1.2,)),
        "multi_reference": POOLED,
        "sentences": SENTENCES,
    }
    own_reference_rules = ("pooled", "best")
    applies_limits = True
    tokenizer = "ascii"

    def __init__(self, metrics: Iterable[str] | None = None, **options: Any) -> None:
        if options.get("limit_words") and options.setdefault("limit_bytes", 0):
            both = f"{spell_option('limit_words')} or {spell_option('limit_bytes')}"
            raise InputError(f"py-rouge has one limit; give {both}", option="limit_words")
        if "weight_factor" in options:
            options["weight_factor"] = as_float(options["weight_factor"], "weight_factor")
            if not 0 < options["weight_factor"] < math.inf:
                problem = f"{spell_option('weight_factor')} must be a finite number above 0"
                raise InputError(problem, option="weight_factor")
        super().__init__(metrics, **options)

    def _score(self, predictions: Sequence[str], references: References, workers: int) -> Scored:
        settings, weight = self.settings, self.settings["weight_factor"]
        lists = list(map(as_list, references))
        if limit := settings["limit_words"] or settings["limit_bytes"]:
            cut = partial(_rules.first_lines, limit=limit, in_words=bool(settings["limit_words"]))
            predictions, lists = list(map(cut, predictions)), [list(map(cut, g)) for g in lists]
        metrics = tuple(_rules.metric_for(name[5:].lower(), weight) for name in self.metrics)
        rules = _rules.rules_for(bool(settings["stemmer"]))
        places: list[tuple[str, int]] = []
        counts, groups = count(metrics, predictions, lists, rules, workers, places.append)
        rule = "best" if settings["multi_reference"] == "best" else "pooled"
        columns = []
        for metric, each in zip(metrics, counts, strict=True):
            try:
                columns += _rules.scores(metric, each, groups, rule, weight, alpha=0.5)
            except OverflowError:
                problem = f"{spell_option('weight_factor')} is too extreme for these texts"
                raise InputError(problem, option="weight_factor") from None
            except ZeroDivisionError as error:
                rows = [row for row, group in enumerate(lists) for _ in group]
                row = rows[each.reference_sizes.index(0)]
                hint = f"use {spell_option('multi_reference', 'pooled')}"
                raise InputError(f"{error}; {hint}", side="references", row=row) from None
        warnings = [dropped_letters(self.name, side=side, row=row) for side, row in places]
        return Scored(self._as_scores(columns), warnings=warnings)
