"""Results as text for a terminal."""

import textwrap
from dataclasses import replace

from engine.studies.analysis import tables
from engine.studies.analysis.across import across_tables
from engine.studies.analysis.differences import differences_table
from engine.studies.analysis.notes import result_notes, unfinished_note
from engine.studies.analysis.success import success_sentences
from engine.studies.storage.results import Results

_WIDTH = 100


def as_text(results: Results) -> str:
    """Only the columns that fit a terminal are shown. The report has the rest."""
    parts = []
    for experiment in results.study.experiments:
        title = experiment.title or results.study.title
        parts += [
            f"{title}\n{'=' * len(title)}",
            _aligned(
                tables.summary_table(results, experiment),
                ("Median best ever", "Best at the end", "Expected evaluations"),
            ),
            textwrap.fill(success_sentences(results, experiment.cells), _WIDTH),
            _aligned(differences_table(experiment)),
            _aligned(tables.tests_table(results, experiment), ("Won / tied / lost", "p", "r", "A")),
            _aligned(tables.claims_table(results, experiment)),
            *map(_with_title_and_note, across_tables(results, experiment)),
            *(textwrap.fill(note, _WIDTH) for note in result_notes(results, experiment)),
        ]
    parts.append(unfinished_note(results))
    return "\n\n".join(filter(None, parts))


def _with_title_and_note(table: tables.ResultTable) -> str:
    """A star before an entry marks it as the best."""
    rows = [
        [f"*{text}" if (place, column) in table.best else text for column, text in enumerate(row)]
        for place, row in enumerate(table.rows)
    ]
    parts = table.title, _aligned(replace(table, rows=rows)), textwrap.fill(table.note, _WIDTH)
    return "\n".join(filter(None, parts))


def _aligned(table: tables.ResultTable, left_out: tuple[str, ...] = ()) -> str:
    if not table.rows:
        return ""
    columns = [place for place, heading in enumerate(table.headings) if heading not in left_out]
    rows = [[row[column] for column in columns] for row in (table.headings, *table.rows)]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = []
    for *cells, last in rows:
        start = "".join(
            (cell.rjust if column in table.numeric else cell.ljust)(width) + "  "
            for cell, column, width in zip(cells, columns, widths, strict=False)
        )
        if columns[-1] in table.numeric:
            lines.append(start + last.rjust(widths[-1]))
        else:
            lines.append(start + f"\n{' ' * len(start)}".join(textwrap.wrap(last, 50)))
    return "\n".join(map(str.rstrip, lines))
