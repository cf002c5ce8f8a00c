"""The error that stops a run, and the type of the function that shows warnings."""

from collections.abc import Callable

from rouge_fast._utils.errors import InputError

Warn = Callable[[str], None]


class Rouge155Error(InputError):
    """The Perl script would stop with an error on this input.

    Parameters
    ----------
    problem, side, row, path, line, option, place
        The same as in `rouge_fast.InputError`. `side` and `row` name a text of a list.

    Examples
    --------
    >>> from rouge_fast.compat import rouge155
    >>> try:
    ...     rouge155.score(predictions=["a", "b"], references=["a", "?"], options="-w 1.2")
    ... except Rouge155Error as error:
    ...     print(error.side, error.row)
    references 1
    """
