"""Scores lists of strings, so that no files are needed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from rouge_fast._text.inputs import as_rows, describe
from rouge_fast._utils.errors import InputError, RougeWarning, warn
from rouge_fast._utils.parallel import count_workers
from rouge_fast.compat.rouge155._options import NO_MEASURES, Options, read_options, split_arguments
from rouge_fast.compat.rouge155._report import report_block
from rouge_fast.compat.rouge155._results import Result, Rouge155Error
from rouge_fast.compat.rouge155._scoring import Evaluation, Run
from rouge_fast.compat.rouge155._text import CUT_SHORT

_Warn = Callable[[RougeWarning], None]

_REST_OF_SENTENCE = re.compile("<.*")
_ALPHANUMERIC = re.compile("[A-Za-z0-9]")


def score(
    *,
    predictions: Iterable[str],
    references: Iterable[str | Iterable[str]],
    options: str | Sequence[str] = "-n 2",
    exceptions: Literal["full", "empty"] = "full",
    ids: Iterable[int | str] | None = None,
    workers: int = 1,
) -> Result:
    """Score texts as the Perl script scores them when they are in files.

    Parameters
    ----------
    predictions : iterable of str
        The texts to score (the script's peers), with one sentence on each line.
    references : iterable of str, or of lists of str
        One or more references (the script's models) for each prediction.
    options : str or list of str
        The script's flags, such as ``"-n 2 -m"``. ``-z FORMAT`` names the texts' format if that
        is not SPL (or SIMPLE, with ``-3``).
    exceptions : {"full", "empty"}
        The irregular forms that ``-m`` knows: WordNet's, or none, as in many installations.
    ids : iterable of int or str, optional
        The evaluations' IDs, by default 1, 2, 3, ... The bootstrap draws in their order, so
        they can change the last digits of the averages.
    workers : int
        The number of threads, or -1 for every CPU. No result depends on it.

    Returns
    -------
    Result
        A `Metric` for each of the script's labels, and its output as ``.report``.

    Raises
    ------
    Rouge155Error
        If an option is wrong, or ROUGE-W is asked of a reference without tokens.

    Examples
    --------
    >>> result = score(predictions=["the cats ran"], references=["a cat ran"], options="-n 1 -m")
    >>> result["ROUGE-1"].recall.average
    0.66667
    """
    settings = _read(options, exceptions, workers)
    rows = _rows(predictions, references)
    names = [str(i) for i in (range(1, len(rows) + 1) if ids is None else as_rows(ids, "ids"))]
    if len(names) != len(rows):
        raise InputError(f"got {len(rows)} predictions but {len(names)} ids")
    if len(set(names)) != len(names):
        [(twice, _)] = Counter(names).most_common(1)
        raise InputError(f"ids must differ, but {twice!r} occurs twice")
    return _score(rows, names, "X", settings, warn)


def files2rouge(
    *,
    predictions: Iterable[str],
    references: Iterable[str | Iterable[str]],
    options: str | Sequence[str] = "-c 95 -r 1000 -n 2 -m",
    eos: str = ".",
    exceptions: Literal["full", "empty"] = "full",
    workers: int = 1,
) -> Result:
    """Score texts as files2rouge scores them when they are the lines of two files.

    Like the original, this drops the rest of a sentence after a ``<``. It then gives a warning.

    Parameters
    ----------
    predictions, references, exceptions, workers
        The same as in `score`.
    options
        The script's flags. Leave out ``-m`` for files2rouge's ``--no_stemming``.
    eos
        A sentence ends at each space that is followed by this text.

    Returns
    -------
    Result
        A `Metric` for each of the script's labels, and its output as ``.report``.

    Examples
    --------
    >>> result = files2rouge(predictions=["it fell . we ran"], references=["we ran . it fell"])
    >>> result["ROUGE-L"].fmeasure.average
    1.0
    """
    settings = _read(options, exceptions, workers)
    return score_lines(_rows(predictions, references), eos, settings, warn)


def score_lines(rows: list[list[str]], eos: str, options: Options, warn: _Warn) -> Result:
    """Do the work of `files2rouge`. Each row has a prediction, and then its references."""
    rows = [[text.replace(f" {eos}", " .\n") for text in row] for row in rows]
    _cut_at_angle_brackets(rows, warn)
    names = [""] * len(rows)  # files2rouge numbers its files in the order of their names
    for number, row in enumerate(sorted(range(len(rows)), key=str), 1):
        names[row] = str(number)
    return _score(rows, names, "1", options, warn)


def _cut_at_angle_brackets(rows: list[list[str]], warn: _Warn) -> None:
    """Drop the rest of each line after a "<". Warn of each side's first text that loses a token."""
    warned = set()
    for row, texts in enumerate(rows):
        for index, text in enumerate(texts):
            if "<" in text:
                texts[index] = _REST_OF_SENTENCE.sub("", text)
                side = "references" if index else "predictions"
                lost = _REST_OF_SENTENCE.findall(text)
                if side not in warned and any(map(_ALPHANUMERIC.search, lost)):
                    warned.add(side)
                    warn(RougeWarning(f"the text {CUT_SHORT}", side=side, row=row))


def _read(options: str | Sequence[str], exceptions: str, workers: int) -> Options:
    arguments = options.split() if isinstance(options, str) else [*map(str, options)]
    flags, rest = split_arguments(arguments, warn)
    if rest:
        raise Rouge155Error(f"options takes only flags and their values, not {rest[0]!r}")
    flags = {"exceptions": exceptions, "workers": str(count_workers(workers))} | flags
    return read_options({"z": "SIMPLE" if "3" in flags else "SPL"} | flags, warn)


def _rows(predictions: object, references: object) -> list[list[str]]:
    """Check the texts, and return a list for each prediction with its references after it."""
    peers, models = as_rows(predictions, "predictions"), as_rows(references, "references")
    if len(peers) != len(models):
        raise InputError(f"got {len(peers)} predictions but {len(models)} references")
    if {*map(type, peers), *map(type, models)} == {str}:
        return [*map(list, zip(peers, models, strict=True))]
    rows = []
    for i, (peer, texts) in enumerate(zip(peers, models, strict=True)):
        group = [texts] if isinstance(texts, str) else as_rows(texts, f"references[{i}]")
        if not group:
            raise InputError("the list is empty; give a reference", side="references", row=i)
        rows.append([peer, *group])
        for j, text in enumerate(rows[-1]):
            if not isinstance(text, str):
                place = f"references[{i}][{j - 1}]" if j else f"predictions[{i}]"
                raise TypeError(f"{place} must be a str, not {describe(text)}")
    return rows


def _score(
    rows: list[list[str]], ids: list[str], system: str, options: Options, warn: _Warn
) -> Result:
    summary_format = str(options.list_format)
    evaluations = [
        Evaluation(name, summary_format, [t.encode(errors="surrogatepass") for t in texts], row=row)
        for row, (name, texts) in enumerate(zip(ids, rows, strict=True))
    ]
    if not options.measures:
        warn(RougeWarning(NO_MEASURES))
    elif not evaluations:
        warn(RougeWarning("there are no texts to score; like the script, this gives zeros"))
    metrics = dict(Run(options, warn).metrics(system, evaluations))
    lines = [x for block in metrics.items() for x in report_block(system, *block, ids, options)]
    return Result(metrics, "".join(lines))
