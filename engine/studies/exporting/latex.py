"""A study's tables as LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.studies.analysis import tables
from engine.studies.analysis.differences import differences_table
from engine.studies.analysis.notes import result_notes, unfinished_note
from engine.studies.design.study import Experiment
from engine.studies.exporting import kinds
from engine.studies.storage.results import Results
from engine.support.files import replacing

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
    """Write each experiment's summary, differences and tests as tables for `\\input`."""
    kinds.LATEX.check(path, force)
    parts = [f"{kinds.LATEX_OPENING}\n"]
    for experiment in results.study.experiments:
        summary = tables.summary_table(results, experiment)
        notes = summary.note, *result_notes(results, experiment), unfinished_note(results)
        for table in (
            replace(summary, note=" ".join(filter(None, notes))),
            differences_table(experiment),
            tables.tests_table(results, experiment),
        ):
            if table.rows:
                parts.append(_latex_table(table, results, experiment))
    with replacing(path) as draft:
        draft.write_text("\n".join(parts), "utf-8", "replace")


def _latex_table(table: tables.ResultTable, results: Results, experiment: Experiment) -> str:
    def line(cells: Sequence[str]) -> str:
        return "    " + " & ".join(map(latex_text, cells)) + r" \\"

    columns = "".join("r" if i in table.numeric else "l" for i in range(len(table.headings)))
    caption = f"{experiment.title or results.study.title}: {table.title.lower()}. {table.note}"
    lines = [
        r"\begin{table}",
        rf"  \caption{{{latex_text(caption)}}}",
        rf"  \resizebox{{\linewidth}}{{!}}{{\begin{{tabular}}{{{columns}}}",
        *(r"    \toprule", line(table.headings), r"    \midrule"),
        *map(line, table.rows),
        *(r"    \bottomrule", r"  \end{tabular}}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(each, each) for each in re.sub(r"[\s\x00-\x1f\x7f]+", " ", text))
