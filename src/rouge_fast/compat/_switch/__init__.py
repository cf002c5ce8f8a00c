"""The import switch, which serves the drop-ins under the import names of the originals."""

import os
import sys
from collections.abc import Iterable
from typing import NamedTuple

from rouge_fast._utils.errors import InputError, unknown_name, warn
from rouge_fast.compat import _environment
from rouge_fast.compat._startup import rouge_fast_switch
from rouge_fast.compat._switch.finder import Switch
from rouge_fast.compat._switch.packages import PACKAGES

TOKENIZERS = ("ascii", "unicode")


class Status(NamedTuple):
    """The result of importing one name.

    Parameters
    ----------
    dropin
        The module of rouge-fast that does the work, or None if the name is left alone.
    reason
        A sentence that says why.

    Examples
    --------
    >>> status()["rouge"]
    Status(dropin=None, reason='the switch is off')
    """

    dropin: str | None
    reason: str


def install(
    names: Iterable[str] | None = None, *, force: bool = False, tokenizer: str = "ascii"
) -> None:
    """Make importing other ROUGE packages give their drop-ins, here and in child processes.

    Call it before importing the code that uses them, and before starting any worker. Packages
    that do more than ROUGE, such as torchmetrics and jieba, are patched where they are installed.

    Parameters
    ----------
    names
        The import names to take over. By default, all that `status` lists.
    force
        Take over a name even if a fork or an unknown version is installed under it, which can
        change scores. By default such a package is left alone, with a warning.
    tokenizer
        With ``"unicode"``, the drop-in for rouge-score reads every script. Its scores can then
        differ from the original's on any text that is not ASCII.

    Examples
    --------
    >>> install(["rouge_chinese"])
    >>> import rouge_chinese
    >>> rouge_chinese.__name__
    'rouge_fast.compat.rouge_chinese'
    >>> uninstall()
    """
    chosen = checked_names(names, tokenizer)
    uninstall()
    _environment.add_switch(os.environ, _environment.spell_options(chosen, force, tokenizer))
    rouge_fast_switch.start()  # type: ignore[no-untyped-call]
    _choose_tokenizer(tokenizer)
    if (switch := _active()) and (early := switch.take_over_imported()):
        warn(
            f"{', '.join(early)} was imported before rouge_fast.compat.install(), so the code that "
            "imported it keeps the original. Call install() before importing that code."
        )


def uninstall() -> None:
    """Undo `install`, for later imports and later child processes.

    After ``rouge-fast switch on``, it turns the switch off for this process only.

    Examples
    --------
    >>> install(["rouge_chinese"])
    >>> uninstall()
    >>> status()["rouge_chinese"]
    Status(dropin=None, reason='the switch is off')
    """
    if switch := _active():
        sys.meta_path[:] = [x for x in sys.meta_path if not hasattr(x, "is_rouge_fast_switch")]
        switch.restore_imported()
    _environment.remove_switch(os.environ)
    _choose_tokenizer("ascii")


def status() -> dict[str, Status]:
    """Say what importing each name gives in this process.

    Returns
    -------
    dict of str to Status
        An entry for each import name that the switch knows.

    Examples
    --------
    >>> install(["rouge_chinese"])
    >>> status()["rouge_chinese"].dropin
    'rouge_fast.compat.rouge_chinese'
    >>> uninstall()
    """
    if (switch := _active()) is None:
        return dict.fromkeys(PACKAGES, Status(None, "the switch is off"))
    return {name: Status(*switch.status(name)) for name in PACKAGES}


def _choose_tokenizer(name: str) -> None:
    """Tell the drop-in for rouge-score. If it is imported later, it asks the switch."""
    if module := sys.modules.get("rouge_fast.compat.rouge_score.tokenize"):
        module._choose_tokenizer(name)


def checked_names(names: Iterable[str] | None, tokenizer: str) -> list[str]:
    if isinstance(names, str):
        raise TypeError(f"names must be a list of import names, such as [{names!r}]")
    chosen = list(PACKAGES if names is None else names)
    for name in chosen:
        if name not in PACKAGES:
            raise InputError(f"no drop-in for {name!r}; the names are {', '.join(PACKAGES)}")
    if tokenizer not in TOKENIZERS:
        raise unknown_name("tokenizer", tokenizer, TOKENIZERS)
    if tokenizer != "ascii" and {"rouge_score", "rouge"}.isdisjoint(chosen):
        raise InputError("the tokenizer is that of rouge_score, so add it to the names")
    return chosen


def _active() -> Switch | None:
    return next((x.load() for x in sys.meta_path if hasattr(x, "is_rouge_fast_switch")), None)  # type: ignore[attr-defined]


for _public in Status, install, status, uninstall:  # Pickles then name the public module.
    _public.__module__ = "rouge_fast.compat"
