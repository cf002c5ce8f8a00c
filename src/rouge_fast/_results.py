"""What scoring returns."""


class RougeWarning(UserWarning):
    """A result is probably not what was meant. The message says what to do."""
