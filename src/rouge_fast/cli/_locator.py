"""The library speaks of rows and keywords; the command, of files, lines and options."""

import re
import warnings

from rouge_fast._utils.errors import InputError, warn
from rouge_fast.cli._options import in_command_line_terms
from rouge_fast.dialects._base import Rules, Scored, ScorerRules
from rouge_fast.io._pairs import Chunk

_ROW = re.compile(r"\b(predictions|references)\[(\d+)\](?:\[\d+\])?|\brow (\d+)")


class Locator:
    """Scores chunks, and restates their errors and each kind of warning once."""

    def __init__(self) -> None:
        self._warned: set[str] = set()

    def score(self, rules: Rules, pairs: Chunk, system: int) -> Scored:
        with warnings.catch_warnings(record=True) as caught:
            try:
                scored = rules.score(pairs.predictions[system], pairs.references)
            except (ValueError, ImportError) as error:
                raise InputError(_restated(str(error), pairs, system)) from None
        for warning in caught:
            message = str(warning.message)
            # This one judges from a sample, so among many chunks some would give it by chance.
            if pairs.start and message.startswith("rougeLsum"):
                continue
            if not isinstance(rules, ScorerRules):  # the advice is of options that a dialect fixes
                message = message.partition("; ")[0]
            # Chunk after chunk gives the same warning, with other details at its end.
            kind = _ROW.sub("", message)[:40]
            if kind not in self._warned:
                self._warned.add(kind)
                warn(_restated(message, pairs, system))
        return scored


def _restated(message: str, pairs: Chunk, system: int) -> str:
    def place(match: re.Match[str]) -> str:
        if match[3]:
            return f"item {pairs.start + int(match[3]) + 1}"
        return pairs.place(int(match[2]), system if match[1] == "predictions" else -1)

    return _ROW.sub(place, in_command_line_terms(message))
