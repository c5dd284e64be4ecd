"""A question as HTML, for a sheet and for the window."""

import html
import re
from functools import cache

from markdown_it import MarkdownIt

from engine.charts.canvas_svg import svg_of
from engine.playback.figures import NumberTable
from engine.teaching.exercises.exercise import QUOTE
from engine.teaching.exercises.tasks import Quoted, Task

_PICTURE_SIZE = 320, 220
_QUOTES = re.compile(f"<p>{QUOTE.pattern}</p>|{QUOTE.pattern}")


@cache
def _rendered(markdown: str) -> str:
    """Any HTML that the author wrote stays text, and nothing is fetched or linked."""
    reader = MarkdownIt("commonmark", {"html": False}).enable("table")
    return str(reader.disable(["image", "link", "autolink", "reference"]).render(markdown))


def html_of(task: Task, with_pictures: bool = True) -> str:
    """Values go in after the Markdown is read, or the stars of a schema would be emphasis."""

    def written(found: re.Match[str]) -> str:
        value = task.quoted.get(found[1] or found[2], found[0])
        text = _value(value, with_pictures)
        return f"<p>{text}</p>" if found[1] and not isinstance(value, NumberTable) else text

    return _QUOTES.sub(written, _rendered(task.question.text))


def _value(value: Quoted, with_pictures: bool) -> str:
    if isinstance(value, str):
        return f'<span class="value">{html.escape(value)}</span>'
    if not isinstance(value, NumberTable):
        return svg_of(value, *_PICTURE_SIZE) if with_pictures else ""
    lines = [("th", value.headings), *(("td", row) for row in value.rows)]
    rows = ("".join(f"<{tag}>{html.escape(c)}</{tag}>" for c in cells) for tag, cells in lines)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
