"""Builds a setup's islands, and does for them what a `Simulation` does for one population."""

from typing import Any

from engine.compiler.kernels import NO_HOOK, Function, Hook, call
from engine.compiler.native import compiled, hook_of
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import NO_TRACE, Table
from engine.setups.setup import Setup
from engine.simulation import island_layout as layout
from engine.simulation.assembly import build_run, operators_state
from engine.simulation.generation import generation
from engine.simulation.islands import threads
from engine.simulation.islands.generation import advance_islands, complete, on_islands, populate
from engine.simulation.islands.joining import Island, Islands, join, split
from engine.simulation.islands.migration import Topology
from engine.simulation.state import Checkpoint
from engine.stages.extinguishing import strike
from engine.support.errors import InputError


class JoinedRun(Run):
    """It shares its fitness cache and any wish to pause with its islands, and has their errors."""

    def __init__(self) -> None:
        self.parts: list[Run] = []
        super().__init__()

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in ("cache", "interrupted", "error"):
            for run in self.parts:
                setattr(run, name, value)

    @property
    def error(self) -> BaseException | None:
        errors = self._error, *(run.error for run in self.parts)
        return next((error for error in errors if error is not None), None)

    @error.setter
    def error(self, error: BaseException | None) -> None:
        self._error = error


class Archipelago:
    def __init__(self, setup: Setup, state: Checkpoint) -> None:
        """The islands are empty, with room for the rows of `state`."""
        count, tables = setup.islands, (state.population, state.archive)
        rows, archived = (layout.most_on_an_island(each, count) for each in tables)
        self.runs = runs = [build_run(setup, rows, archived) for _ in range(count)]
        rows, archived = max(rows, runs[0].size), len(runs[0].archive.copies)
        self.whole = whole = JoinedRun()
        build_run(setup, count * rows, count * archived, joined=whole)
        whole.population.merging = whole.archive.merging = whole.optima.merging = False
        whole.parts = runs
        whole.cache = whole.cache  # Setting it again passes it on to the islands.
        self._islands = islands = _linked(setup, whole, runs)
        islands.on_threads = Hook.python(self._on_threads, whole.fail)
        whole.advance_islands = hook_of(advance_islands, islands)
        whole.populate = self._on_islands(populate)
        # Threads do not speed up Python code, and a fitness cache must be filled in order.
        self._is_compiled = not (setup.plugins or whole.cache)
        self._is_costly = False
        for run in runs:
            run.retest = NO_HOOK if run.noisy else run.retest

    def run_of(self, island: int) -> Run:
        if not 1 <= island <= len(self.runs):
            raise InputError(f"The run has islands 1 to {len(self.runs):,}, not {island:,}.")
        return self.runs[island - 1]

    def take_state(self) -> None:
        """Call this when a checkpoint has been loaded into the joined run."""
        compiled(split)(self.whole, self._islands)
        compiled(join)(self.whole, self._islands)

    def complete(self) -> None:
        call(self._on_islands(complete), self.whole)

    def strike(self, island: int | None) -> None:
        """An extinction on that island, or else on all."""
        for run in self.runs if island is None else [self.run_of(island)]:
            run.severity = 1.0
        call(self._on_islands(strike, island or 0), self.whole)

    def diversities(self) -> tuple[float, ...]:
        """Each island's genetic diversity. An empty island has none."""
        for run in self.runs:
            run.genetic_diversity = 0.0
            if run.population.support:
                call(run.measure_diversity, run, run.population)
        return tuple(run.genetic_diversity for run in self.runs)

    def choose_threads(self, is_traced: bool) -> None:
        """Decide how the next generations are made. It changes nothing in them."""
        may = self._is_compiled and not is_traced
        self._islands.uses_threads = may and self._is_costly and threads.usable_cores() > 1

    def note_pace(self, seconds: float) -> None:
        """Tell it how long a generation took. On threads, it measures that itself."""
        self._is_costly = seconds >= threads.WORTHWHILE_SECONDS or self._islands.uses_threads

    def _on_threads(self) -> float:
        seconds = threads.call_on_threads(self._islands.generation, self.runs)
        self._islands.uses_threads = seconds >= threads.WORTHWHILE_SECONDS
        for run in self.runs:
            # A generation that fails is made again in order, which brings its error back.
            error, run.error = run.error, None
            if isinstance(error, KeyboardInterrupt):
                raise error
        return 0.0

    def _on_islands(self, work: Function, only: int = 0) -> Hook:
        return hook_of(on_islands, self._islands, hook_of(work), only)


def _linked(setup: Setup, whole: Run, runs: list[Run]) -> Islands:
    islands, table, first = Islands(), setup["islands"], runs[0]
    members = [Island() for _ in runs]
    for number, (island, run) in enumerate(zip(members, runs, strict=True), 1):
        island.run, island.number, island.next = run, number, members[number % len(runs)]
        island.counters = whole.state_of(layout.key_on(number, layout.COUNTERS))
        island.migration = whole.state_of(layout.key_on(number, layout.MIGRATION))
        end = whole.layout_of_state.spans[layout.key_on(number, layout.COUNTERS)][0]
        island.state = whole.state[end - len(run.state) : end]
    islands.first, islands.count = members[0], len(runs)
    islands.topology, islands.every = Topology[table["topology"].upper()], table["every"]
    islands.migrants = min(table["migrants"], first.size)
    columns, words = first.population.layout_of_columns, setup.problem.encoding.words
    room = len(runs) * islands.migrants
    islands.travelling = Population(room, words, False, Table.UNTRACED, NO_TRACE, columns)
    islands.island_at, islands.origin_at = (columns.spans[name][0] for name in layout.COLUMNS)
    islands.operators_state = sum(len(first.state_of(name)) for name in operators_state(setup))
    islands.is_constrained = setup.problem.is_constrained
    islands.generation = hook_of(generation)
    return islands
