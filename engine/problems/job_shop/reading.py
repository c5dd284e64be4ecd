"""Reads jobs from a benchmark file, in the OR-Library's layout or Taillard's, or from a table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from engine.compiler.structs import Floats, Ints
from engine.problems.files.columns import find_columns
from engine.problems.files.contents import opened
from engine.problems.files.headers import find_header, names_roles
from engine.problems.files.kinds import Likelihood, Match, chosen_instance
from engine.problems.files.names import names_in
from engine.problems.files.numbers import is_number, is_whole
from engine.problems.files.roles import ColumnRole
from engine.problems.files.summaries import without_summaries
from engine.problems.files.tables import SAMPLE_ROWS, CellTable, Row, single_cells
from engine.problems.job_shop.jobs import MAX_DURATION, MAX_OPERATIONS, Jobs, numbered
from engine.support.files import DataFile


def _role(name: str, *synonyms: str, loose: tuple[str, ...] = ()) -> ColumnRole:
    phrases = (f"{name}{gap}{word}" for word in ("id", "no", "name", "number") for gap in ("", " "))
    return ColumnRole(name, (name, *synonyms, *phrases), loose)


_ROLES = (
    _role("job", "auftrag", "trabajo", "trabalho", loose=("order", "product", "part")),
    _role("machine", "maquina", "maschine", loose=("resource", "workstation", "station")),
    ColumnRole(
        "duration",
        ("duration", "processing time", "duracao", "duracion", "duree", "dauer"),
        ("time", "proc time", "process time", "minutes", "hours", "tempo", "tiempo", "length"),
    ),
    replace(_role("step", "sequence", "seq", loose=("operation", "op", "task")), required=False),
)
_MAX_ROWS = 10 * MAX_OPERATIONS  # A file may hold many shops.
_TAILLARD = re.compile(r"n\w* of jobs\W*n\w* of machines", re.IGNORECASE)
_PAIRS = "a machine and a duration for each operation"


def is_taillard(text: str) -> bool:
    return _TAILLARD.search(text, 0, 10_000) is not None


def match_jobs(table: CellTable, columns: Sequence[str]) -> Match:
    if names_roles(columns, _ROLES) if columns else find_header(table, _ROLES):
        return Match(Likelihood.PROVEN)
    # The OR-Library's file begins with pages of text.
    blocks = [] if columns else _blocks(replace(table, rows=table.rows[: 10 * SAMPLE_ROWS]))
    return Match(max(map(_likelihood_of, blocks), default=Likelihood.NONE))


def _likelihood_of(block: list[Row]) -> Likelihood:
    head, *rows = block
    jobs, machines = map(int, head.cells[:2])
    widths = [len(row.cells) for row in rows]
    is_split = machines > 2 and len(rows) == 2 * jobs and set(widths) == {machines}
    if is_split and len(set(rows[-1].cells) & set(rows[jobs].cells)) == machines:
        return Likelihood.PROVEN
    is_even = 2 * widths.count(2 * machines) > len(rows)
    is_uneven = len(head.cells) == 2 and len(rows) == jobs and median(widths) > 3
    is_uneven = is_uneven and not any(width % 2 for width in widths)
    if jobs < 2 or machines < 2 or not (is_even or is_uneven):
        return Likelihood.NONE
    visits = [cell for row in rows[:SAMPLE_ROWS] for cell in row.cells[:200:2]]
    if 3 * sum(is_whole(cell) and int(cell) <= machines for cell in visits) < 2 * len(visits):
        return Likelihood.POSSIBLE if is_even else Likelihood.NONE
    is_complete = is_even and len(rows) >= min(jobs, SAMPLE_ROWS)
    return Likelihood.PROVEN if is_complete else Likelihood.LIKELY


def _blocks(table: CellTable) -> list[list[Row]]:
    """The rows of numbers of each instance. The first gives its numbers of jobs and machines."""
    blocks: list[list[Row]] = []
    is_after_text = True
    for row in table.rows:
        words = row.words
        if words.cells[0].startswith("#"):
            continue
        if 2 * sum(map(is_number, words.cells[:20])) <= len(words.cells[:20]):
            # Taillard's two labels divide one instance, and any other text lies between two.
            is_after_text |= words.cells[0].casefold().strip(":") not in ("times", "machines")
            continue
        is_head = len(words.cells) in (2, 3, 6) and all(map(is_whole, words.cells[:2]))
        has_all = not blocks or len(blocks[-1]) > int(blocks[-1][0].cells[0])
        if is_head and is_after_text and (has_all or len(blocks[-1]) == 1):
            blocks.append([words])
        elif blocks:
            blocks[-1].append(words)
        else:
            break
        is_after_text = False
    return [block for block in blocks if len(block) > 1]


def read_jobs(file: DataFile, instance: int, columns: Sequence[str]) -> Jobs:
    content = opened(file)
    table = content.only_table("jobs", lambda each: match_jobs(each, columns).likelihood)
    if len(table.rows) > _MAX_ROWS:
        raise table.error(None, f"is longer than the limit of {_MAX_ROWS:,} lines.")
    blocks = [] if columns else _blocks(table)
    # Comments and Taillard's first line have the words of a header too.
    is_benchmark = is_taillard(content.text) or any(map(_likelihood_of, blocks))
    if not is_benchmark and (header := find_header(table, _ROLES)) and not header.is_comment:
        blocks = []
    notes = chosen_instance(file.name, instance, max(1, len(blocks)), "job shop")
    if is_taillard(content.text) and "processing times" in content.text[:10_000].casefold():
        cause = "this is a flow shop, in which every machine takes the jobs in one order."
        raise table.error(None, f"{cause} MuGA reads job shops, which also list their machines.")
    jobs = _read_block(table, blocks[instance - 1]) if blocks else _read_table(table, columns)
    return replace(jobs, notes=(*jobs.notes, *notes), instances=max(1, len(blocks)))


def _read_block(table: CellTable, block: list[Row]) -> Jobs:
    head, *rows = block
    jobs, machines = map(int, head.cells[:2])
    if not (jobs >= 1 and 1 <= machines <= MAX_OPERATIONS):
        raise table.error(head, "a shop needs at least one job, and from 1 to 10,000 machines.")
    _check_size(table, head, max(jobs, sum(len(row.cells) for row in rows) // 2))
    is_split = len(rows) > jobs and len(rows[0].cells) == machines
    if len(rows) != jobs * (1 + is_split):
        needed = f"{jobs * (1 + is_split):,} lines of numbers"
        raise table.error(head, f"{jobs:,} jobs need {needed}, but {len(rows):,} follow.")
    if is_split:
        for row in rows:
            if len(row.cells) != machines:
                raise table.error(row, f"has {len(row.cells)} numbers, not one for each machine.")
        times, visits, notes = rows[:jobs], rows[jobs:], list[str]()
    else:
        times, visits, notes = _from_pairs(table, head, rows)
    durations = _durations(table, single_cells(times), 0)
    machine, first = _machines(table, single_cells(visits), machines)
    return Jobs(
        np.repeat(np.arange(jobs), [len(row.cells) for row in times]),
        machine,
        durations,
        numbered(jobs, first),
        numbered(machines, first),
        "Taillard's durations, then machines"
        if is_split
        else f"a line for each job, with {_PAIRS}",
        (*table.notes, *notes),
        float(head.cells[4]) if len(head.cells) == 6 and is_whole(head.cells[4]) else None,
    )


def _from_pairs(
    table: CellTable, head: Row, rows: list[Row]
) -> tuple[list[Row], list[Row], list[str]]:
    """Each job's durations, each job's machines, and a note if some job is short of operations."""
    # Some generators end each job with a pair of -1.
    rows = [Row(r.line, r.cells[:-2]) if r.cells[2:][-2:] == ["-1"] * 2 else r for r in rows]
    for row in rows:
        if len(row.cells) % 2:
            cause = f"has {len(row.cells)} numbers, but a job is {_PAIRS}."
            if len(head.cells) == 3:
                cause += " A flexible job shop, with a choice of machines, cannot be read."
            raise table.error(row, cause)
    notes = [
        f"{table.source} has {head.cells[1]} machines, but the job in {table.row_name} {row.line} "
        f"has {len(row.cells) // 2} operations. If that is a slip, correct the file."
        for row in rows
        if len(row.cells) != 2 * int(head.cells[1])
    ]
    times, visits = ([Row(row.line, row.cells[side::2]) for row in rows] for side in (1, 0))
    return times, visits, notes[:1]


def _check_size(table: CellTable, row: Row | None, operations: int) -> None:
    if not 1 <= operations <= MAX_OPERATIONS:
        cause = f"has {operations:,} operations, and a shop takes from 1 to {MAX_OPERATIONS:,}."
        raise table.error(row, cause)


def _durations(table: CellTable, rows: list[Row], column: int) -> Floats:
    durations = table.numbers(rows, column, "duration")
    for wrong in np.flatnonzero((durations < 0) | (durations > MAX_DURATION))[:1]:
        cause = f"the duration {rows[wrong].cell(column)[:40]} must be from 0 to 10^11."
        raise table.error(rows[wrong], cause)
    return durations


def _machines(table: CellTable, cells: list[Row], count: int) -> tuple[Ints, int]:
    """The machines counted from 0, and whether the file counts them from 0 or from 1."""
    numbers = table.numbers(cells, 0, "machine")
    first = int(0 not in numbers)
    is_wrong = (numbers < first) | (numbers >= first + count) | (numbers % 1 != 0)
    for wrong in np.flatnonzero(is_wrong)[:1]:
        cause = f"there is no machine {cells[wrong].cells[0][:40]}, since they go from {first} to "
        raise table.error(cells[wrong], f"{cause}{first + count - 1}. A machine precedes its time.")
    return numbers.astype(np.int64) - first, first


def _read_table(table: CellTable, columns: Sequence[str]) -> Jobs:
    """A row for each operation. They keep the order of their rows, unless a column numbers them."""
    found = find_columns(table, _ROLES, columns)
    _check_size(table, None, len(found.rows))
    if not all(found.texts("machine")):  # A row of totals names no machine.
        found = without_summaries(found, ["duration"], can_add_up=True)
    found.check_widths()
    durations, rows = _durations(table, found.rows, found.places["duration"]), found.rows
    jobs, machines = (names_in(table, rows, [found.places[r]], r) for r in ("job", "machine"))
    for place, row in enumerate(rows):
        jobs[place] = jobs[place] or jobs[place - 1] * (place > 0)  # Merged cells are empty.
        if not jobs[place] or not machines[place]:
            raise table.error(row, f"the {'machine' if jobs[place] else 'job'} is empty.")
    job_names = tuple(dict.fromkeys(jobs))
    machine_names = tuple(sorted(dict.fromkeys(machines), key=_naturally))
    job, machine = _indexes(jobs, job_names), _indexes(machines, machine_names)
    steps = found.texts("step") if "step" in found.places else []
    is_numbered = any(steps) and all(re.search("[0-9]", step) for step in filter(None, steps))
    keys = [(job[n], _naturally(steps[n]) if is_numbered else [n]) for n in range(len(rows))]
    order = sorted(range(len(rows)), key=keys.__getitem__)
    for place in (n for n, step in enumerate(steps) if is_numbered and not step):
        raise table.error(rows[place], "the step is empty.")
    for one, other in pairwise(order):
        if keys[one] == keys[other]:
            cause = f"this step of its job is also in {table.row_name} {rows[one].line}."
            raise table.error(rows[other], f"{cause} Each step has one machine, with no choice.")
    doubts = found.unused_number_notes("Only the time when the last job ends counts.")
    notes = (*found.notes, *(() if columns else doubts))
    return Jobs(
        job[order], machine[order], durations[order], job_names, machine_names, str(found), notes
    )


def _indexes(texts: Sequence[str], names: Sequence[str]) -> Ints:
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers[text] for text in texts], np.int64)


def _naturally(name: str) -> list[str | int]:
    """A key that sorts M2 before M10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split("([0-9]{1,18})", name))]
