"""pyrouge's loggers. Callers fetch them to silence pyrouge; this drop-in logs nothing."""

import logging

_FORMAT = "%(asctime)s [%(threadName)-12.12s] [%(levelname)-5.5s]  %(message)s"


def get_console_logger(name: str, level: int = logging.INFO) -> logging.Logger:
    """The named logger, which is given a console handler and `level` on first use."""
    logger = logging.getLogger(name)
    if not logger.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter(_FORMAT))
        logger.addHandler(handler)
        logger.setLevel(level)
    return logger


def get_global_console_logger(level: int = logging.INFO) -> logging.Logger:
    """The logger named "global"."""
    return get_console_logger("global", level)
