"""pyrouge's loggers. Callers fetch them to silence pyrouge; this drop-in logs nothing."""

import logging

_FORMAT = "%(asctime)s [%(threadName)-12.12s] [%(levelname)-5.5s]  %(message)s"


def get_console_logger(name: str, level: int = logging.INFO) -> logging.Logger:
    """Get a logger that writes to the console.

    Parameters
    ----------
    name
        The logger's name.
    level
        Its level. This is set only on first use.

    Returns
    -------
    logging.Logger
        The logger.

    Examples
    --------
    >>> get_console_logger("pyrouge").name
    'pyrouge'
    """
    logger = logging.getLogger(name)
    if not logger.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter(_FORMAT))
        logger.addHandler(handler)
        logger.setLevel(level)
    return logger


def get_global_console_logger(level: int = logging.INFO) -> logging.Logger:
    """Get the logger that pyrouge itself uses.

    Parameters
    ----------
    level
        Its level. This is set only on first use.

    Returns
    -------
    logging.Logger
        The logger.

    Examples
    --------
    >>> get_global_console_logger().name
    'global'
    """
    return get_console_logger("global", level)
