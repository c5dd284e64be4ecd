"""Writes a run's Pareto front or its optima as a table."""

from collections.abc import Sequence
from pathlib import Path

from engine.compiler.structs import IntMatrix
from engine.core.problem import Problem
from engine.simulation.snapshot import Snapshot
from engine.support.csv_files import EXCEL_ENCODING, csv_file
from engine.support.files import spreadsheet_text
from engine.support.outputs import opening_text

_FRONT_HEADING = "front_point"
_OPTIMA_HEADINGS = ("optimum", "fitness", "times_found")
_MOST_GENE_COLUMNS = 1000


def write_front(path: str | Path, snapshot: Snapshot) -> None:
    """A row for each solution: its objectives, then its genes, then any phenotype and facts."""
    problem, front = snapshot.problem, snapshot.front
    assert problem.objectives
    headings = _FRONT_HEADING, *problem.objectives.names
    _write(path, problem, headings, front.objectives.tolist(), front.genes)


def write_optima(path: str | Path, snapshot: Snapshot) -> None:
    """A row for each optimum: its fitness, the times that it was found, its genes and phenotype."""
    problem, rows = snapshot.problem, snapshot.optima.rows
    values = zip((problem.sign * rows.score + 0.0).tolist(), rows.copies.tolist(), strict=True)
    _write(path, problem, _OPTIMA_HEADINGS, [*values], rows.genes)


def _write(
    path: str | Path, problem: Problem, headings: Sequence[str], values: Sequence[Sequence[float]],
    stored: IntMatrix,
) -> None:  # fmt: skip
    """The first column numbers the rows."""
    encoding, genes = problem.encoding, problem.encoding.decode_rows(stored)
    is_spread = encoding.length <= _MOST_GENE_COLUMNS and encoding.is_aligned
    count = len(encoding.names) or (genes.shape[1] if is_spread else 0)
    names = encoding.names or [f"x{gene + 1}" for gene in range(count)]
    meanings = [problem.full_phenotype(words) for words in stored]
    facts = [problem.summary_of(words) for words in stored]
    with csv_file(path, EXCEL_ENCODING) as writer:
        headings = [*headings, *(names if is_spread else ["genotype"])]
        headings += [*["phenotype"] * any(meanings), *(facts[0] if facts else ())]
        writer.writerow([*map(_cell, headings)])
        for row, own in enumerate(genes):
            if is_spread:
                cells = own.values() if encoding.names else own.tolist()
            else:
                cells = [encoding.text(stored[row])]
            line = *values[row], *cells, *[meanings[row]] * any(meanings)
            more = ("" if fact is None else fact for fact in facts[row].values())
            writer.writerow([row + 1, *map(_cell, (*line, *more))])


def is_front_file(path: Path) -> bool:
    return opening_text(path).startswith(f"{_FRONT_HEADING},")


def is_optima_file(path: Path) -> bool:
    return opening_text(path).startswith(",".join(_OPTIMA_HEADINGS))


def _cell(value: object) -> object:
    return value if isinstance(value, int | float) else spreadsheet_text(str(value))
