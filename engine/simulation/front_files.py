"""Writes a run's Pareto front as a table."""

from pathlib import Path

from engine.simulation.snapshot import Snapshot
from engine.support.csv_files import EXCEL_ENCODING, csv_file
from engine.support.files import spreadsheet_text
from engine.support.outputs import opening_text

_FIRST_HEADING = "front_point"
_MOST_GENE_COLUMNS = 1000


def write_front(path: str | Path, snapshot: Snapshot) -> None:
    """A row for each solution: its objectives, then its genes, then any phenotype and facts."""
    problem, front = snapshot.problem, snapshot.front
    assert problem.objectives
    encoding, genes = problem.encoding, problem.encoding.decode_rows(front.genes)
    is_spread = encoding.length <= _MOST_GENE_COLUMNS and encoding.is_aligned
    count = len(encoding.names) or (genes.shape[1] if is_spread else 0)
    names = encoding.names or [f"x{gene + 1}" for gene in range(count)]
    meanings = [problem.full_phenotype(words) for words in front.genes]
    facts = [problem.summary_of(words) for words in front.genes]
    with csv_file(path, EXCEL_ENCODING) as writer:
        headings = [*problem.objectives.names, *(names if is_spread else ["genotype"])]
        headings += [*["phenotype"] * any(meanings), *(facts[0] if facts else ())]
        writer.writerow([_FIRST_HEADING, *map(_cell, headings)])
        for row, own in enumerate(genes):
            if is_spread:
                cells = own.values() if encoding.names else own.tolist()
            else:
                cells = [encoding.text(front.genes[row])]
            values = *front.objectives[row].tolist(), *cells, *[meanings[row]] * any(meanings)
            more = ("" if fact is None else fact for fact in facts[row].values())
            writer.writerow([row + 1, *map(_cell, (*values, *more))])


def is_front_file(path: Path) -> bool:
    return opening_text(path).startswith(f"{_FIRST_HEADING},")


def _cell(value: object) -> object:
    return value if isinstance(value, int | float) else spreadsheet_text(str(value))
