"""Judges how likely a table is to hold a knapsack, since other problems' files look alike."""

from collections.abc import Sequence
from dataclasses import replace

from engine.problems.files.headers import find_header, headerless_width, upright
from engine.problems.files.kinds import Likelihood, Match
from engine.problems.files.numbers import is_number
from engine.problems.files.roles import Affinity
from engine.problems.files.tables import SAMPLE_ROWS, CellTable
from engine.problems.knapsack.counted import (
    CountedFile,
    find_counted,
    pisinger_blocks,
    read_counted,
)
from engine.problems.knapsack.multi.reading import blocks_in
from engine.problems.knapsack.multi.spreadsheets import with_several_weights
from engine.problems.knapsack.spreadsheets import ROLES, VALUE, WEIGHT
from engine.support.errors import InputError


def match_items(table: CellTable, columns: Sequence[str]) -> Match:
    if columns:  # If they name coordinates, the match for cities is stronger.
        return Match(Likelihood.LIKELY)
    if pisinger_blocks(table) or find_header(upright(table, ROLES), ROLES):
        return Match(Likelihood.CERTAIN)
    if blocks := blocks_in(table):
        adds_up = all(block.adds_up for block in blocks.found)
        return Match(Likelihood.PROVEN if adds_up else Likelihood.LIKELY)
    if with_several_weights(table, columns, has_capacities=False):
        return Match(Likelihood.CERTAIN)
    parts = find_counted(table, None, has_capacity=False)
    if parts and parts.capacity and (parts.is_sideways or _has_item_rows(table, parts)):
        if parts.adds_up:
            return Match(_likelihood_of(table, parts))
        count = parts.count_row.cells[0]
        remark = f"If {count} is the number of items, it is wrong: {len(parts.rows):,} follow."
        return Match(Likelihood.POSSIBLE, remark)
    top = table.rows[:SAMPLE_ROWS]
    headings = (cell for row in top[:10] if not row.is_data for cell in row.cells[:100])
    is_half_headed = any(
        role.affinity(cell) == Affinity.EXACT for cell in headings for role in (VALUE, WEIGHT)
    )
    has_negatives = any(c.startswith("-") and is_number(c) for row in top for c in row.cells)
    is_possible = is_half_headed or (headerless_width(table) and not has_negatives)
    return Match(Likelihood.POSSIBLE if is_possible else Likelihood.NONE)


def _has_item_rows(table: CellTable, parts: CountedFile) -> bool:
    """Whether most rows look like items. The reader then reports the flaw in any other row."""
    rows = parts.rows[:SAMPLE_ROWS]
    are_pairs = 2 * sum(len(row.cells) == 2 for row in rows) > len(rows)
    return are_pairs or headerless_width(replace(table, rows=rows)) == 3


def _likelihood_of(table: CellTable, parts: CountedFile) -> Likelihood:
    assert parts.capacity
    if parts.is_capacity_first and not parts.is_sideways:
        # A graph is often its numbers of vertices and of edges, and then a pair for each edge.
        vertices = {cell for row in parts.rows for cell in row.cells}
        if str(len(vertices)) == parts.capacity.cells[0]:
            return Likelihood.POSSIBLE
    if parts.count_row.line < parts.capacity.line < parts.rows[0].line and not parts.is_sideways:
        # Cities may follow their count and the length of their shortest tour.
        if any(cell.startswith("-") for row in parts.rows for cell in row.cells):
            return Likelihood.NONE
        try:
            items = read_counted(table, parts, None)
        except InputError:
            return Likelihood.LIKELY
        if items.weights.sum() <= (items.capacity or 0):  # Nobody would pose such a knapsack.
            is_numbered = len(parts.rows[0].cells) == 3
            if not items.weights.all():
                return Likelihood.NONE if is_numbered else Likelihood.POSSIBLE
            return Likelihood.POSSIBLE if is_numbered else Likelihood.LIKELY
    return Likelihood.LIKELY
