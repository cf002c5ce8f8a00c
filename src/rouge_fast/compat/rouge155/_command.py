"""Runs the script's command line on files, and produces the bytes that it prints."""

import os
from collections.abc import Iterator
from typing import Any

from rouge_fast.compat.rouge155 import _files, _options
from rouge_fast.compat.rouge155._files import Entry
from rouge_fast.compat.rouge155._options import Options, Warn
from rouge_fast.compat.rouge155._report import report_block
from rouge_fast.compat.rouge155._results import Rouge155Error
from rouge_fast.compat.rouge155._scoring import Evaluation, Run

_PATHS_HINT = (
    " (a configuration holds paths, which start from the current folder; to score files with one"
    " text a line, use 'rouge-fast score --dialect rouge155')"
)


def run(flags: dict[str, str], arguments: list[str], warn: Warn) -> Iterator[bytes]:
    """Yield the output block by block. As in the script, an error can follow some blocks."""
    home = os.environ.get("ROUGE_EVAL_HOME") or os.environ.get("RED_EVAL_HOME") or os.curdir
    flags = {"e": home} | flags
    options = _options.read_options(flags, warn)
    if options.stem and "exceptions" not in flags and _files.has_empty_exceptions(flags["e"]):
        warn(
            f"the WordNet database in {flags['e']} is empty, but the full table is used here;"
            " give --exceptions empty for that installation's scores, or --exceptions full"
        )
    entries, systems = _configuration(options, arguments, warn)
    if not options.measures:
        warn(_options.NO_MEASURES)
        return
    if not entries or not systems:
        warn(f"{arguments[0]!r} lists no summary to score")
    scoring = Run(options, warn)
    for system in systems:
        evaluations = _load(entries, system, warn)
        ids = [evaluation.id for evaluation in evaluations]
        for label, metric in scoring.metrics(system, evaluations):
            yield b"".join(map(_as_perl_prints, report_block(system, label, metric, ids, options)))


def _configuration(options: Options, arguments: list[str], warn: Warn) -> tuple[Any, list[str]]:
    if not arguments:
        raise Rouge155Error("give a configuration file after the options; -h lists them")
    systems = [_options.as_perl_reads(argument) for argument in arguments[1:2]]
    if options.list_format is not None and len(arguments) > 2:
        raise Rouge155Error(f"unexpected {arguments[2]!r}; options go before the file list")
    if any(argument.startswith("-") for argument in arguments[1:]):
        warn("options after the configuration file have no effect; put them before it")
    if options.list_format is not None:
        systems = systems or ["X"]
        return _files.read_list(arguments[0], options.list_format, systems[0], warn), systems

    if not options.all_systems and not systems:
        raise Rouge155Error("name a system after the configuration file, or give -a for all")
    from rouge_fast.compat.rouge155._xml import read_xml  # imported late, as it is slow

    entries, all_systems = read_xml(arguments[0])
    return entries, all_systems if options.all_systems else systems


def _load(entries: list[Entry], system: str, warn: Warn) -> list[Evaluation]:
    evaluations: list[Evaluation] = []
    for eval_id, summary_format, peers, models in entries:
        if system not in peers:
            warn(f"evaluation {eval_id} has no summary by {system}, and is left out")
            continue
        paths = [peers[system], *models]
        texts: list[bytes] = []
        for path in paths:
            try:
                texts.append(_files.read_file(path, "the summary"))
            except Rouge155Error as error:
                if not isinstance(error.__cause__, OSError) or not os.path.isdir(path):
                    hint = "" if evaluations or texts else _PATHS_HINT
                    raise Rouge155Error(f"evaluation {eval_id}: {error}{hint}") from None
                warn(f"evaluation {eval_id}: {_files.show(path)} is a folder, and counts as empty")
                texts.append(b"")
        evaluations.append(Evaluation(eval_id, summary_format, texts, paths))
    return evaluations


def _as_perl_prints(line: str) -> bytes:
    """Encode a line as Perl does: in Latin-1 if that is possible, and otherwise in UTF-8."""
    try:
        return line.encode("latin-1")
    except UnicodeEncodeError:
        return line.encode()
