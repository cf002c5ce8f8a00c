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
    if not 0 < (number := _number(text)) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a level between 0 and 1, such as 0.95")
    return number


def threshold(text: str) -> float:
    if not 0 <= (number := _number(text)) <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.7")
    return abs(number)


def points(text: str) -> float:
    if not 0 <= (number := _number(text.strip().removesuffix("%"))) <= 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of points from 0 to 100")
    return number


def names(text: str) -> list[str]:
    """Split a list of names that have commas or spaces between them."""
    return text.replace(",", " ").split()


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
