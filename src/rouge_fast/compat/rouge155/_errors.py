"""How a run stops or complains."""

from collections.abc import Callable

Warn = Callable[[str], None]


class Rouge155Error(ValueError):
    """The script would die here. The message names the option, file or evaluation."""
