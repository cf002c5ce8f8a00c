# The error that kernels raise for bad input. The binding that catches it adds the row.


cdef inline int refuse(str problem, str option, str side) except -1:
    """Raise an InputError. `option` and `side` are None where they do not apply."""
    from rouge_fast._utils.errors import InputError

    raise InputError(problem, option=option, side=side)
