"""A study's tables as LaTeX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from engine.studies.analysis import tables
from engine.studies.analysis.across import across_tables
from engine.studies.analysis.differences import differences_table
from engine.studies.analysis.notes import result_notes, unfinished_note
from engine.studies.exporting import kinds
from engine.studies.storage.results import Results
from engine.support.files import replacing

_ROWS_ON_A_PAGE = 36
_AT_MOST_A_LINE = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "∞": r"$\infty$",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
    "…": r"\ldots{}",
}


def write_latex(results: Results, path: str | Path, force: bool = False) -> None:
    """Write the tables of each experiment for `\\input`."""
    kinds.LATEX.check(path, force)
    parts = [f"{kinds.LATEX_OPENING}\n"]
    for experiment in results.study.experiments:
        summary = tables.summary_table(results, experiment)
        notes = summary.note, *result_notes(results, experiment), unfinished_note(results)
        for table in (
            *across_tables(results, experiment),
            replace(summary, note=" ".join(filter(None, notes))),
            differences_table(experiment),
            tables.tests_table(results, experiment),
        ):
            parts += _latex_tables(table, experiment.title or results.study.title)
    with replacing(path) as draft:
        draft.write_text("\n".join(parts), "utf-8", "replace")


def _latex_tables(table: tables.ResultTable, title: str) -> Iterator[str]:
    """A table cannot run over a page, so a long one comes in parts."""

    def line(texts: Sequence[str], row: int = -1) -> str:
        cells = (
            rf"\textbf{{{text}}}" if (row, column) in table.best else text
            for column, text in enumerate(map(latex_text, texts))
        )
        rule = r"\midrule " if row == len(table.rows) - table.totals else ""
        return f"    {rule}" + " & ".join(cells) + r" \\"

    columns = "".join("r" if i in table.numeric else "l" for i in range(len(table.headings)))
    body = [line(texts, row) for row, texts in enumerate(table.rows)]
    heading = f"{title}: {tables.uncapitalised(table.title)}"
    for start in range(0, len(body), _ROWS_ON_A_PAGE):
        caption = f"{heading}, continued." if start else f"{heading}. {table.note}"
        lines = [
            r"\begin{table}",
            rf"  \caption{{{latex_text(caption)}}}",
            rf"  \centering\resizebox{{{_AT_MOST_A_LINE}}}{{!}}{{\begin{{tabular}}{{{columns}}}",
            *(r"    \toprule", line(table.headings), r"    \midrule"),
            *body[start : start + _ROWS_ON_A_PAGE],
            *(r"    \bottomrule", r"  \end{tabular}}", r"\end{table}"),
        ]
        yield "\n".join(lines) + "\n"


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(each, each) for each in re.sub(r"[\s\x00-\x1f\x7f]+", " ", text))
