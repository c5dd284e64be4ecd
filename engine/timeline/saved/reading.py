"""Reading a saved run. Nothing in it is executed, and nothing is trusted until it is checked.

The file calls a segment a "stretch", and a fitness cache a "memo".
"""

import math
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, Floats, IntMatrix
from engine.core.declarations import Declaration, Layout
from engine.core.encoding import Encoding
from engine.core.fitness_cache import FitnessCache, ReferenceRows
from engine.core.population import OBJECTIVES, VIOLATION
from engine.core.registry import Component
from engine.plugins.callables import told_problem
from engine.plugins.operator_state import OwnState
from engine.plugins.placeholders import ProblemFacts
from engine.setups.setup import Setup
from engine.simulation.assembly import ARCHIVE_ROWS, columns_declared_by, whole_state_of
from engine.simulation.front import archive_size
from engine.simulation.history import History, aligned
from engine.simulation.island_layout import ISLAND, most_on_an_island
from engine.simulation.optima import no_optima, room_for_optima
from engine.simulation.state import COUNTERS, Checkpoint, Findings, Rows
from engine.simulation.statistics import COLUMNS, COUNTS, with_own
from engine.stages.optima import COLUMNS as OPTIMA_COLUMNS
from engine.stages.retesting import BEST_SAMPLES
from engine.support.files import DataFile
from engine.support.limits import MAX_COUNT, MAX_INDIVIDUALS
from engine.timeline.branches import Branch, Segment, TimelineSnapshot, check_same_run
from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.breakpoints.watcher import Watcher
from engine.timeline.saved import migration
from engine.timeline.saved.archive import (
    begins_as_saved_run,
    opened,
    read_array,
    require,
    stored_batches,
)
from engine.timeline.saved.inferring import inferred_facts
from engine.timeline.saved.layout import (
    ROW_TABLES,
    SUFFIX,
)
from engine.timeline.saved.problems import facts_of, may_be, stored_setup

T = TypeVar("T")


def is_saved_run(path: str | Path) -> bool:
    """A file's name decides or, since `--save` takes any name, how the file begins."""
    if Path(path).suffix.lower() == SUFFIX:
        return True
    if not Path(path).is_file():  # looking into a pipe would use it up
        return False
    try:
        with open(path, "rb") as stream:
            return begins_as_saved_run(stream)
    except OSError:
        return False


def read(path: str | Path) -> TimelineSnapshot:
    with opened(path) as (archive, manifest):
        return _Reader(archive, manifest, Path(path)).past()


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, manifest: dict[str, Any], path: Path) -> None:
        self._archive, self._manifest, self._path = archive, manifest, path
        self._fits_encoding = cache(self._holds_genotypes_of)
        self._names = set(archive.namelist())
        self._files = [
            DataFile(Path(path), archive.read(f"files/{number}"))
            for number, path in enumerate(manifest["files"])
        ]
        self._caches = [self._cache(f"memos/{number}") for number in range(manifest["memos"])]
        for each, holder in zip(self._caches, manifest.get("journals", ()), strict=False):
            each.journal = self._caches[holder].journal

    def past(self) -> TimelineSnapshot:
        manifest = self._manifest
        segments = [
            self._segment(f"stretches/{number}", each)
            for number, each in enumerate(manifest["stretches"])
        ]
        for segment in segments:
            check_same_run(segments[0].setup, segment.setup)
        branches = tuple(
            Branch(_typed(each["name"], str), [segments[number] for number in each["stretches"]])
            for each in manifest["branches"]
        )
        for held in (branch.segments for branch in branches):
            joined = all(old.start <= new.start <= old.end for old, new in pairwise(held))
            require(joined and held[0].start == 0 and len(set(held)) == len(held), "branches")
        shown, generation = (_typed(manifest["cursor"][k], int) for k in ("branch", "generation"))
        require(shown >= 0 and 0 <= generation <= branches[shown].end, "cursor")
        breakpoints = tuple(_record(Breakpoint, each) for each in manifest["breakpoints"])
        Watcher(breakpoints, segments[0].setup.problem)
        encoding = segments[0].setup.problem.encoding
        samples = (each.journal.sample for each in self._caches)
        require(all(_are_genotypes(each.genes, encoding) for each in samples if each), "memos")
        return TimelineSnapshot(
            branches, shown, generation, breakpoints, str(manifest.get("inputs", ""))
        )

    def _cache(self, folder: str) -> FitnessCache:
        keys = self._array(folder, "keys", np.int64, None, 2)
        values = self._array(folder, "fitness", np.float64, len(keys))
        if f"{folder}/violation.npy" in self._names:
            others = self._array(folder, "violation", np.float64, None)
            values = np.column_stack((values, others.reshape(len(keys), -1)))
        stored = FitnessCache.of(keys, values)
        if f"{folder}/sample-genes.npy" in self._names:
            genes = self._array(folder, "sample-genes", np.int64, None, None)
            fitness = self._array(folder, "sample-fitness", np.float64, len(genes))
            seed = int(self._array(folder, "sample-seed", np.int64))
            stored.journal.sample = ReferenceRows(seed, genes, fitness)
            if f"{folder}/sample-violation.npy" in self._names:
                violation = self._array(folder, "sample-violation", np.float64, None)
                violation = violation.reshape(len(genes), -1) if len(violation) else violation
                stored.journal.sample = ReferenceRows(seed, genes, fitness, violation)
        for key, values in stored_batches(self._archive, folder).items():
            stored.journal.keep(key, values)
        return stored

    @cached_property
    def _genes(self) -> IntMatrix:
        """Every stored row."""
        folders = [f"stretches/{number}" for number in range(len(self._manifest["stretches"]))]
        names = [(folder, f"{table}-genes") for folder in folders for table in ROW_TABLES]
        return np.concatenate([self._array(*name, np.int64, None, None) for name in names])

    def _holds_genotypes_of(self, encoding: Encoding) -> bool:
        if "problem" in self._manifest and not may_be(encoding, self._facts):
            return False
        return _are_genotypes(self._genes, encoding)

    @cached_property
    def _facts(self) -> ProblemFacts:
        if "problem" in self._manifest:
            return facts_of(self._manifest["problem"])
        folder, names = "stretches/0", self._manifest["counters"]
        count = self._array(folder, "population-rows", np.int64, None)[0]
        first = Rows(
            self._genes[:count],
            self._array(folder, "population-copies", np.int64, None)[:count],
            self._array(folder, "population-score", np.float64, None)[:count],
        )
        require(1 <= first.copies.min() <= first.copies.sum() <= MAX_INDIVIDUALS, "population")
        statistics = dict(zip(COLUMNS, self._history(folder, 1).table[:, 0], strict=True))
        folder = f"stretches/{len(self._manifest['stretches']) - 1}"
        counters = self._array(folder, "counters", np.int64, None, len(names))
        best = self._array(folder, "champion-score", np.float64, None)
        is_optimal = counters[-1, names.index("evaluations_to_optimum")] > 0
        return inferred_facts(self._genes, first, statistics, best[-1] if is_optimal else None)

    @cached_property
    def _told_problem(self) -> Component | None:
        """What replays the run of a Python callable, if the journal goes back to the start."""
        described = self._manifest.get("problem", {}).get("callable")
        if not described or not all(each.journal.is_whole for each in self._caches[:1]):
            return None
        name = self._manifest["stretches"][0]["setup"]["problem"]["name"]
        takes_rng = described["takes_rng"] is True
        return told_problem(_typed(name, str), takes_rng=takes_rng, **vars(self._facts))

    def _cache_at(self, number: int, count: int) -> FitnessCache | None:
        """A checkpoint's cache, which is the first `count` entries of a stored one."""
        if number < 0:
            return None
        require(0 <= count <= self._caches[number].count, "memos")
        return replace(self._caches[number], count=count)

    def _segment(self, folder: str, described: dict[str, Any]) -> Segment:
        document = described["setup"]
        require("seed" in document, "seed")
        for table in (table for table in document.values() if isinstance(table, dict)):
            for key, value in table.items():
                table[key] = self._files[value["file"]] if isinstance(value, dict) else value
        setup = stored_setup(
            document, self._path, lambda: self._facts, self._fits_encoding, self._told_problem
        )
        states = self._checkpoints(folder, setup, described)
        require(all(map(_remembers_whole_values, states)), "memos")
        is_old = self._manifest["format"] == 1 or described["has_old_arithmetic"] is True
        if self._manifest["format"] == 1:
            states = migration.with_our_last_digits(setup, states)
        elif "unfinished" in described:
            found = self._findings(f"{folder}/unfinished", setup, described["unfinished"])
            if f"{folder}/unfinished/archive-rows.npy" in self._names:
                front = self._rows(
                    f"{folder}/unfinished", "archive", 1, setup, described["columns"]
                )
                found = replace(found, front=front[0])
            states[-1] = replace(states[-1], unfinished=found)
        states[0] = replace(states[0], is_partial=described.get("is_partial") is True)
        end = states[-1].generation
        own = [_typed(name, str) for name in described.get("statistics", ())]
        history = self._history(folder, _typed(described["kept_every"], int), own)
        if states[0].has_begun:
            recorded = history.table[0]
            require(recorded[0] == states[0].generation and recorded[-1] <= end, "history")
            # A count of generations that the statistics do not bear out would replay for ever.
            stride = math.lcm(setup["record.every"], history.kept_every)
            require(np.diff(recorded, append=end).max() <= stride, "count of generations")
        else:
            require(end == len(history) == 0 and len(self._manifest["stretches"]) == 1, "history")
        pauses = {_typed(at, int): _typed(text, str) for at, text in described["pauses"]}
        edit = _typed(described["edit"], str)
        is_extinction = described.get("is_extinction", edit == "extinction") is True
        island = described.get("struck_island")
        require(island is None or 1 <= _typed(island, int) <= setup.islands, "island")
        return Segment(
            setup, states, history, edit, end, pauses, end, is_old, is_extinction, island
        )

    def _findings(self, folder: str, setup: Setup, described: dict[str, Any]) -> Findings:
        counts = [
            _typed(described[name], int) for name in ("evaluations", "evaluations_to_optimum")
        ]
        samples, squares = map(float, described["best_samples"])
        least = float(described.get("least_violation", math.inf))
        are_counts = all(0 <= each <= MAX_COUNT for each in (*counts, samples))
        require(are_counts and not (squares < 0 or least < 0), "findings")
        champion = self._rows(folder, "champion", 1, setup, ())[0]
        return Findings(counts[0], counts[1], champion, (samples, squares), least)

    def _history(self, folder: str, kept_every: int, own: Sequence[str] = ()) -> History:
        names = self._manifest["columns"]
        table = self._array(folder, "history", np.float64, len(names), None)
        if own:
            lines = self._array(folder, "own-history", np.float64, len(own), table.shape[1])
            names, table = [*names, *own], np.vstack((table, lines))
        if tuple(names) != (columns := with_own(own)):
            table = aligned(table, names, columns)
        counted = all(np.isfinite(table[COLUMNS.index(name)]).all() for name in COUNTS)
        rising = (np.diff(table[0]) > 0).all()
        require(counted and rising and 1 <= kept_every <= MAX_COUNT, "history")
        return History.of(np.ascontiguousarray(table), kept_every, columns)

    def _checkpoints(
        self, folder: str, setup: Setup, described: dict[str, Any]
    ) -> list[Checkpoint]:
        names = self._manifest["counters"]
        counters = self._array(folder, "counters", np.int64, None, len(names))
        count = len(counters)
        random = self._array(folder, "random", np.int64, count, None)
        seconds = self._array(folder, "seconds", np.float64, count)
        caches = self._array(folder, "known", np.int64, count, 2).tolist()
        if self._manifest["format"] == 1:
            unnamed = self._array(folder, "memory", np.float64, count, None)
            require(unnamed.shape[1] >= 8, "memory")
            memory = migration.named_state(setup, unnamed)
        else:
            memory = {
                _typed(name, str): self._array(folder, f"state-{number}", np.float64, count, None)
                for number, name in enumerate(described["state"])
            }
        declared = whole_state_of(setup).items()  # a user may have resized a plug-in's own
        fixed = {name: state for name, state in declared if not isinstance(state, OwnState)}
        require(_fits(memory, fixed, setup), "state")
        for samples, squares in memory.get(BEST_SAMPLES, ()):
            require(0 <= samples <= MAX_COUNT and not squares < 0, "state")
        rising = (np.diff(counters[:, names.index("generation")]) > 0).all()
        require(rising and 0 <= counters.min() <= counters.max() <= MAX_COUNT, "counters")
        require(np.isfinite(seconds).all(), "seconds")
        population, archive, champion = (
            self._rows(folder, table, count, setup, described.get("columns", ()))
            for table in ROW_TABLES
        )
        optima, spread = self._optima(folder, count, setup)
        return [
            Checkpoint(
                {
                    name: int(counters[at, names.index(name)]) if name in names else 0
                    for name in COUNTERS
                },
                int(random[at, 0]),
                {name: values[at].copy() for name, values in memory.items()},
                population[at],
                archive[at],
                champion[at],
                float(seconds[at]),
                self._cache_at(*caches[at]),
                optima=optima[at],
                spread=float(spread[at]),
            )
            for at in range(count)
        ]

    def _optima(self, folder: str, count: int, setup: Setup) -> tuple[list[Rows], Floats]:
        """Each checkpoint's optima and spread. Earlier releases saved neither."""
        if f"{folder}/spread.npy" not in self._names:
            return [no_optima(setup.problem.encoding)] * count, np.zeros(count)
        spread = self._array(folder, "spread", np.float64, count)
        require(((spread >= 0) & (spread < np.inf)).all(), "spread")
        parts = self._rows(folder, "optima", count, setup, [*OPTIMA_COLUMNS])
        for rows in parts:
            values = np.hstack([*rows.columns.values()])
            require(((values >= 0) & (values <= MAX_COUNT)).all(), "optima")
            require(((rows.copies >= 1) & (rows.copies <= MAX_COUNT)).all(), "optima")
        return parts, spread

    def _rows(
        self, folder: str, table: str, count: int, setup: Setup, columns: Sequence[str]
    ) -> list[Rows]:
        """Kernels check no bounds, so whatever they index with is checked here."""
        encoding, size = setup.problem.encoding, setup["population.size"]
        lengths = self._array(folder, f"{table}-rows", np.int64, count)
        least, most = {
            "population": (int(count > 1), max(size, lengths[0])),
            "archive": (0, max(size, lengths[0], ARCHIVE_ROWS, archive_size(setup))),
            "champion": (0, 1),
            "optima": (0, room_for_optima(encoding)),
        }[table]
        require(least <= lengths.min() <= lengths.max() <= most * setup.islands, table)
        total = sum(lengths.tolist())
        genes = self._array(folder, f"{table}-genes", np.int64, total, encoding.words)
        copies = self._array(folder, f"{table}-copies", np.int64, total)
        score = self._array(folder, f"{table}-score", np.float64, total)
        require((score < np.inf).all() and _are_genotypes(genes, encoding), table)
        if table == "population":
            most = 1 if setup["population.kind"] == "simple" else 2 * MAX_INDIVIDUALS
            require(((copies >= 1) & (copies <= most)).all(), table)
        values = {
            _typed(name, str): self._array(
                folder, f"{table}-column-{number}", np.float64, total, None
            )
            for number, name in enumerate(columns)
        }
        has_objectives = OBJECTIVES in values or not columns or table == "optima"
        require(has_objectives or not setup.problem.objectives, "columns")
        declared = OPTIMA_COLUMNS if table == "optima" else columns_declared_by(setup)
        require(_fits(values, declared, setup), "columns")
        rows, ends = Rows(genes, copies, score, values), np.cumsum(lengths).tolist()
        # Copies, so that thinning checkpoints later really frees their memory.
        parts = [rows.take(np.arange(start, end)) for start, end in pairwise([0, *ends])]
        if setup.islands > 1 and total:
            require(ISLAND in values, "columns")
            require(np.isin(values[ISLAND], range(1, setup.islands + 1)).all(), "islands")
            fullest = [most_on_an_island(each, setup.islands) for each in parts]
            room = max(size, fullest[0], ARCHIVE_ROWS * (table == "archive"))
            require(max(fullest) <= (most if table == "optima" else room), table)
        return parts

    def _array(self, folder: str, name: str, kind: type, *shape: int | None) -> NDArray[Any]:
        return read_array(self._archive, folder, name, kind, *shape)


def _are_genotypes(genes: IntMatrix, encoding: Encoding) -> bool:
    return genes.shape[1] == encoding.words and bool(encoding.are_valid(genes).all())


def _remembers_whole_values(state: Checkpoint) -> bool:
    """Whether its memo has a number for each objective of its rows, and for any violation."""
    if not (state.cache and state.cache.count and len(state.population)):
        return True
    columns = state.population.columns
    width = (columns[OBJECTIVES].shape[1] if OBJECTIVES in columns else 1) + (VIOLATION in columns)
    return bool(np.size(next(iter(state.cache.fitness.values()))) == width)


def _fits(
    stored: Mapping[str, FloatMatrix], declared: Mapping[str, Declaration], setup: Setup
) -> bool:
    """Whether stored state or columns are as wide as the components now declare them."""
    spans = Layout(declared, setup.problem.encoding.length).spans.items()
    return all(
        stored[name].shape[1] == end - start for name, (start, end) in spans if name in stored
    )


def _record(kind: type[T], given: dict[str, Any]) -> T:
    """A dataclass from JSON. Keys that a later release has added are passed over."""
    types: dict[str, Any] = {each.name: each.type for each in fields(kind)}  # type: ignore[arg-type]
    wanted: dict[str, Any] = {
        name: int | float if each is float else each for name, each in types.items()
    }
    return kind(**{key: _typed(given[key], wanted[key]) for key in given if key in wanted})


def _typed(value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{str(value)[:40]!r} is of the wrong type")
    return value
