"""Finds each system summary's models by pyrouge's file name patterns, and writes the XML."""

import os
import re
from html import escape

from rouge_fast.compat.pyrouge.utils.file_utils import StrPath

# With these parts, a pattern may match a name that lacks the ID: a choice, a flag, a look-around,
# an optional group, or an #ID# that is optional, escaped, in a set or in a repeat count.
_MAY_SKIP_ID = re.compile(r"\||\(\?|(\)|#ID#)[?*{]|\\\w?#ID#|\[[^\]]*#ID#|\{[^}]*#ID#")


def pair_files(
    system_dir: StrPath, system_pattern: str, model_dir: StrPath, model_pattern: str
) -> list[tuple[str, list[str]]]:
    """Return each system file's name with the names of its models. All are sorted."""
    pattern = re.compile(system_pattern)
    matches = list(filter(None, map(pattern.match, sorted(os.listdir(system_dir)))))
    if not matches:
        raise FileNotFoundError(f"no file in {system_dir} matches the pattern {pattern.pattern}")
    if not pattern.groups:
        raise ValueError(
            f"system_filename_pattern needs a group like (\\d+) around the ID: {system_pattern}"
        )
    names = sorted(os.listdir(model_dir))
    candidates = _candidates({match[1] for match in matches}, names, model_pattern)
    pairs = []
    for match in matches:
        is_model = re.compile(model_pattern.replace("#ID#", match[1])).match
        models = list(filter(is_model, candidates.get(match[1], names)))
        if not models:
            raise FileNotFoundError(
                f"no file in {model_dir} matches the pattern {model_pattern} for the ID {match[1]}"
            )
        pairs.append((match.string, models))
    return pairs


def _candidates(ids: set[str], names: list[str], model_pattern: str) -> dict[str, list[str]]:
    """Return the names that contain each ID. Trying every name for every ID takes minutes."""
    if "#ID#" not in model_pattern or _MAY_SKIP_ID.search(model_pattern):
        return {}
    found: dict[str, list[str]] = {id_: [] for id_ in ids if re.fullmatch(r"[\w-]+", id_)}
    sizes = set(map(len, found))
    for name in names:
        pieces = {name[i : i + size] for size in sizes for i in range(len(name) - size + 1)}
        for id_ in found.keys() & pieces:
            found[id_].append(name)
    return found


def configuration(
    pairs: list[tuple[str, list[str]]], system_dir: StrPath, model_dir: StrPath, system_id: object
) -> str:
    """Return the script's XML. The order of the evaluations decides the bootstrap's draws."""
    lines = ['<ROUGE-EVAL version="1.55">']
    for number, (peer, models) in enumerate(pairs, 1):
        lines += [
            f'<EVAL ID="{number}">',
            f"<MODEL-ROOT>{escape(os.fspath(model_dir))}</MODEL-ROOT>",
            f"<PEER-ROOT>{escape(os.fspath(system_dir))}</PEER-ROOT>",
            '<INPUT-FORMAT TYPE="SEE"></INPUT-FORMAT>',
            f'<PEERS><P ID="{escape(str(system_id))}">{escape(peer)}</P></PEERS>',
            "<MODELS>",
            *(f'<M ID="{_model_id(i)}">{escape(name)}</M>' for i, name in enumerate(models)),
            "</MODELS>",
            "</EVAL>",
        ]
    return "\n".join([*lines, "</ROUGE-EVAL>\n"])


def _model_id(index: int) -> str:
    return chr(ord("A") + index) if index < 26 else str(index + 1)
