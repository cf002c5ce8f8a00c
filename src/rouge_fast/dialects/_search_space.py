"""The settings that `match` tries. They come from the options that the dialects declare."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from rouge_fast._scoring.method import Method
from rouge_fast._text.rules import splitter
from rouge_fast._utils.errors import InputError, spell_option
from rouge_fast.dialects._base import Dialect, Option, References
from rouge_fast.dialects._registry import OWN, dialect_class, method_for, names, options_of
from rouge_fast.io._fields import as_list

DIALECTS = [*names()[1:], OWN]  # Among equal matches, the earlier dialect is listed first.
# No paper has two limits at once, or a table of irregular forms with the stemmer turned off.
_CLASHES = ({"limit_words", "limit_bytes"}, {"exceptions", "stemmer"})


class Setting(NamedTuple):
    """A dialect and the options that differ from its defaults."""

    dialect: str
    options: tuple[tuple[str, Any], ...] = ()


class SearchSpace:
    """The settings that could change `metrics` on these texts. Each has the `fixed` options."""

    def __init__(
        self,
        predictions: Sequence[str],
        references: References,
        metrics: Sequence[str],
        fixed: Mapping[str, Any],
    ) -> None:
        self._metrics, self.fixed = metrics, fixed
        texts = [*predictions, *(text for row in references for text in as_list(row))]
        self._longest = {
            "limit_words": max(len(text.split()) for text in texts),
            "limit_bytes": max(len(text.encode(errors="replace")) for text in texts),
        }
        self._is_chinese = is_chinese(texts)
        has_several = len(texts) > len(predictions) + len(references)
        self._without_effect = set() if has_several else {"multi_reference"}
        if not any(re.match("rouge[LW]", metric) for metric in metrics):
            self._without_effect |= {"sentences", "weight_factor"}
        # All the settings share one splitter for each rule, which splits each text only once.
        self._splitter = cache(lambda name: splitter(name)._replace(cut=cache(splitter(name).cut)))
        self.not_tried: list[str] = []  # These options need a package or data that is missing.

    def __iter__(self) -> Iterator[tuple[Setting, dict[str, str], str]]:
        """Yield each setting with each choice of metrics and measure that a paper may print."""
        for name in DIALECTS:
            choices = product(*(_metrics_called(name, each) for each in self._metrics))
            namings = [dict(zip(self._metrics, choice, strict=True)) for choice in choices]
            needs_chinese = name != OWN and dialect_class(name).tokenizer == "jieba"
            is_of_use = namings and (self._is_chinese or not needs_chinese)
            if not (is_of_use and self._is_installed(Setting(name))):
                continue
            measures = self.method(Setting(name)).measures
            axes = [[(), *self._changes(name, *each)] for each in options_of(name).items()]
            for changes in product(*axes):
                setting = Setting(name, sum(changes, ()))
                given = {keyword for keyword, value in setting.options if value != 0}
                if not any(pair <= given for pair in _CLASHES):
                    yield from product([setting], namings, measures)

    def method(self, setting: Setting, **options: Any) -> Method:
        """Return the setting's method, with every metric that a figure may stand for."""
        name = setting.dialect
        metrics = [each for metric in self._metrics for each in _metrics_called(name, metric)]
        method = method_for(name, metrics=metrics, **self.fixed, **dict(setting.options), **options)
        if isinstance(method, Dialect) and method.splitter:
            method.splitter = self._splitter(method.settings["sentences"])
        return method

    def _changes(self, name: str, keyword: str, option: Option) -> list[tuple[tuple[str, Any]]]:
        """List the values to try for one option, each as the `options` of a setting."""
        return [
            ((keyword, value),)
            for value in (option.choices if option.usual is None else option.usual)
            if (value != option.default and keyword not in self._without_effect)
            and (keyword not in self._longest or value < self._longest[keyword])
            and (value != "jieba" or self._is_chinese)
            and self._is_installed(Setting(name, ((keyword, value),)))
        ]

    def _is_installed(self, setting: Setting) -> bool:
        try:
            self.method(setting).score_items(["a"], ["a"], 1)
        except (ImportError, LookupError, InputError):
            is_shared = "sentences" in dict(setting.options)  # The dialects share splitters.
            options = [("dialect", setting.dialect), *setting.options][is_shared:]
            if (spelled := " ".join(spell_option(*e) for e in options)) not in self.not_tried:
                self.not_tried.append(spelled)
            return False
        return True


def _metrics_called(dialect: str, metric: str) -> list[str]:
    """List the dialect's metrics that a paper may have printed under this name."""
    pattern = ".*" if dialect == OWN else dialect_class(dialect).metric_pattern
    if metric == "rougeLsum" and not re.fullmatch(pattern, metric):
        return ["rougeL"] if dialect_class(dialect).l_is_summary_level else []
    alike = {"rougeL": ["rougeL", "rougeLsum"], "rougeW-1.2": ["rougeW"]}.get(metric, [metric])
    return [name for name in alike if re.fullmatch(pattern, name)]


def is_chinese(texts: Sequence[str]) -> bool:
    """Return whether enough texts are Chinese for a dialect with a segmenter to be of interest."""
    return 10 * sum(bool(re.search("[\u4e00-\u9fff]{2}", text)) for text in texts) > len(texts)
