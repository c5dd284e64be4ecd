"""Formats numbers and text for display."""

import html
import math

from engine.support.wording import noun_for


def number(value: float) -> str:
    """Write a whole number in full, a tiny one to three digits, and any other to seven."""
    if math.isnan(value):
        return "–"
    if abs(value) < 1e15 and value == int(value):
        return f"{value:,.0f}"
    return f"{value:.3g}" if abs(value) < 1e-3 else f"{value:,.7g}"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{number(count)} {noun_for(count, noun, plural)}"


def tooltip(text: str) -> str:
    """Escape text, so that a tooltip wraps it and never reads it as markup."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def statistic_name(column: str) -> str:
    return "best now" if column == "best" else column.replace("_", " ")
