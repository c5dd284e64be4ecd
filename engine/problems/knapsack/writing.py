"""Writes items as CSV that MuGA can read again."""

import csv
import io
from collections.abc import Sequence

from engine.problems.knapsack.items import number_text


def table_text(
    names: Sequence[str], values: Sequence[float], weights: Sequence[float], capacity: float
) -> str:
    """A value for the problem's `table` parameter."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([("capacity", number_text(capacity)), ("name", "value", "weight")])
    writer.writerows(zip(names, map(number_text, values), map(number_text, weights), strict=True))
    return text.getvalue()
