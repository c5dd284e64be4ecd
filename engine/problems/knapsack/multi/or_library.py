"""Reads the OR-Library's files of multidimensional knapsacks, whose lines may wrap anywhere."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from engine.problems.files.kinds import chosen_instance
from engine.problems.files.numbers import is_number, is_whole
from engine.problems.files.tables import SAMPLE_ROWS, CellTable, Row, single_cells
from engine.problems.knapsack.multi.items import MAX_WEIGHTS, MultiItems, size_flaw
from engine.problems.knapsack.spreadsheets import amounts

_TITLE = re.compile(r"problem \S+", re.IGNORECASE)
_SMALLEST = 8  # A knapsack has at least this many numbers.


class Block(NamedTuple):
    """One knapsack of a file."""

    cells: list[Row]
    """A row for each of its numbers, which keeps that number's line."""
    is_sac: bool
    """Whether it has the layout of mknap2 and the SAC-94 suite, and not that of mknap1."""

    @property
    def shape(self) -> tuple[int, int]:
        """Its items and its dimensions, or zeros if it does not begin with two counts."""
        counts = [row.cells[0] for row in self.cells[:2]]
        if len(counts) < 2 or not all(map(is_whole, counts)):
            return 0, 0
        return int(counts[self.is_sac]), int(counts[not self.is_sac])

    @property
    def needed(self) -> int:
        items, dimensions = self.shape
        return 3 + items + dimensions + items * dimensions

    @property
    def is_possible(self) -> bool:
        return self.shape[0] > 1 and self.shape[1] > 0

    @property
    def adds_up(self) -> bool:
        return self.is_possible and len(self.cells) == self.needed


class Blocks(NamedTuple):
    found: list[Block]
    count_row: Row | None = None
    """The row that says how many there are, if the file has one."""


@lru_cache(maxsize=1)  # Recognising a file and reading each of its knapsacks all need this.
def find_blocks(table: CellTable) -> Blocks | None:
    """The file's knapsacks, or None if it has another layout. They may still have flaws."""
    titles = [
        place
        for place, row in enumerate(table.rows[:10_000])
        if row.cells[0][:7].lower() == "problem" and _TITLE.fullmatch(" ".join(row.cells))
    ]
    parts = zip(titles, [*titles[1:], None], strict=False)
    titled = [_only_block(list(_numeric(table.rows[start:end]))) for start, end in parts]
    if len(titled) > 1 and any(block.adds_up for block in titled):
        return Blocks([block for block in titled if block.cells])
    top = list(islice(_numeric(table.rows), SAMPLE_ROWS))
    if not top or any(row.is_data for row in table.rows[:SAMPLE_ROWS] if row.line < top[0].line):
        return None
    if {len(row.cells) for row in top[1:]} in ({2}, {3}) and len(top[0].cells) > 1:
        return None  # The numbers of a short, regular table may add up by chance.
    starts = [Row(row.line, row.cells[:3]) for row in top]  # They show the counts.
    first, has_count = single_cells(starts), len(top[0].cells) == 1
    count = int(first[0].cells[0]) if is_whole(first[0].cells[0]) else 0
    counted, alone = Block(first[1:], False), _only_block(starts)
    opening = counted if has_count else alone
    # No file is split into its numbers unless it has enough of them, since that takes time.
    most = sum(len(row.cells) for row in (*table.rows, *top))
    if len(top[0].cells) <= 3 and MAX_WEIGHTS < math.prod(opening.shape) <= opening.needed <= most:
        return Blocks([opening])  # The reader refuses it for its size.
    if count and counted.is_possible and max(_SMALLEST * count, counted.needed) <= most:
        blocks = _counted(single_cells(list(_numeric(table.rows))), at_line_starts=False)
        if len(blocks.found) == count and all(block.adds_up for block in blocks.found):
            return blocks
    if not has_count and alone.is_possible and alone.needed <= most:
        whole = _only_block(list(_numeric(table.rows)))
        if whole.adds_up and _ends_lines(whole):
            return Blocks([whole])
    # The lines of a flawed file still show its layout, and the reader can then name the flaw.
    if len(top) < 4 or len(top[has_count].cells) != 3 or not opening.is_possible:
        return None
    if not min(opening.shape[0], 6) <= len(top[has_count + 1].cells) != 3:
        return None
    rows = list(_numeric(table.rows))
    return (
        _counted(single_cells(rows), True) if has_count and count else Blocks([_only_block(rows)])
    )


def _numeric(rows: list[Row]) -> Iterator[Row]:
    """The rows that are mostly numbers, without the comments at their ends."""
    for row in rows:
        words = re.split("//|#", " ".join(row.cells), maxsplit=1)[0].split()
        if 2 * sum(map(is_number, words[:20])) > len(words[:20]):
            yield Row(row.line, words)


def _only_block(rows: list[Row]) -> Block:
    return Block(single_cells(rows), bool(rows) and len(rows[0].cells) == 2)


def _counted(cells: list[Row], at_line_starts: bool) -> Blocks:
    """Cuts the numbers into knapsacks. One that is flawed takes all that are left."""
    found, start = [], 1
    while start < len(cells):
        end = start + Block(cells[start : start + 2], False).needed
        following = Block(cells[end : end + 2], False)
        is_sound = all(following.shape) and (not at_line_starts or _is_line_start(cells, end))
        found.append(Block(cells[start : end if is_sound else None], False))
        start += len(found[-1].cells)
    return Blocks(found, cells[0])


def _is_line_start(cells: list[Row], place: int) -> bool:
    return cells[place - 1].line != cells[place].line


def _ends_lines(block: Block) -> bool:
    """The two layouts hold equally many numbers, so only their line ends tell them apart."""
    items, dimensions = block.shape
    ends = 2 + items, 2 + items + dimensions, block.needed - 1
    return not block.is_sac or all(_is_line_start(block.cells, end) for end in ends)


def read_block(table: CellTable, blocks: Blocks, instance: int) -> MultiItems:
    found, count_row = blocks
    for block in found:
        _check(table, block)
    if count_row and int(count_row.cells[0]) != len(found):
        cause = f"announces {count_row.cells[0]} knapsacks, but the file has {len(found):,}."
        raise table.error(count_row, cause)
    notes = chosen_instance(table.source, instance, len(found), "knapsack")
    block = found[instance - 1]
    (items, dimensions), rest = block.shape, iter(block.cells[2:])
    sizes = {"optimum": 1, "value": items, "weight": items * dimensions, "capacity": dimensions}
    order = ("value", "capacity", "weight", "optimum") if block.is_sac else sizes
    parts = {what: amounts(table, [*islice(rest, sizes[what])], 0, what) for what in order}
    return MultiItems(
        parts["value"],
        parts["weight"].reshape(dimensions, items).T,
        parts["capacity"],
        table.source,
        layout=f"the OR-Library's {'mknap2' if block.is_sac else 'mknap1'}",
        notes=(*table.notes, *notes),
        stated_optimum=float(parts["optimum"][0]),
        instances=len(found),
    )


def _check(table: CellTable, block: Block) -> None:
    (items, dimensions), head = block.shape, block.cells[0]
    if not (items and dimensions):
        raise table.error(head, "a knapsack begins with its numbers of items and of dimensions.")
    if flaw := size_flaw(items, dimensions):
        raise table.error(head, flaw)
    if len(block.cells) != block.needed:
        size = f"{items:,} items in {dimensions:,} dimensions take {block.needed:,} numbers"
        ending = (
            f"the file has only {len(block.cells):,}"
            if len(block.cells) < block.needed
            else f"no knapsack begins after them, in line {block.cells[block.needed].line}"
        )
        raise table.error(head, f"{size} from here, but {ending}.")
