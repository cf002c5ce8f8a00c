"""Pass the switch to new interpreters, through variables and a `sitecustomize` on PYTHONPATH."""

import os
from collections.abc import Iterable, MutableMapping

# The files in _startup/ cannot import this module first, so they repeat the first two names.
NAMES = "ROUGE_FAST_SWITCH"
FORCE = "ROUGE_FAST_SWITCH_FORCE"
VERIFY_LOG = "ROUGE_FAST_VERIFY_LOG"
EVERY = "ROUGE_FAST_VERIFY_EVERY"

_STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "_startup")


def add_switch(environment: MutableMapping[str, str], names: Iterable[str], force: bool) -> None:
    remove_switch(environment)
    others = environment.get("PYTHONPATH")
    environment["PYTHONPATH"] = _STARTUP + os.pathsep + others if others else _STARTUP
    environment[NAMES] = ",".join(names)
    if force:
        environment[FORCE] = "1"


def remove_switch(environment: MutableMapping[str, str]) -> None:
    environment.pop(NAMES, None)
    environment.pop(FORCE, None)
    folders = environment.get("PYTHONPATH", "").split(os.pathsep)
    if _STARTUP in folders:
        del environment["PYTHONPATH"]
        if others := [folder for folder in folders if folder != _STARTUP]:
            environment["PYTHONPATH"] = os.pathsep.join(others)
