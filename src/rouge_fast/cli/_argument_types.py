"""Converts the numbers on the command line, with errors that say what is allowed."""

import argparse
import math
from collections.abc import Callable


def whole_number(least: int, most: int = 2**63 - 1) -> Callable[[str], int]:
    def convert(text: str) -> int:
        try:
            number = int(text.replace(",", ""))
        except ValueError:
            number = least - 1
        if not least <= number <= most:
            upper = f"to {most:,}" if number > most else "up"
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} {upper}")
        return number

    return convert


def level(text: str) -> float:
    """Convert a confidence level."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a level between 0 and 1, such as 0.95")
    return number
