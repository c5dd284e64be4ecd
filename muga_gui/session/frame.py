"""What the worker hands to the window. It is immutable, so no view touches a live run."""

from dataclasses import dataclass
from pathlib import Path

from engine.compiler.structs import FloatMatrix
from engine.setups.choices import Choices
from engine.setups.setup import Setup
from engine.simulation.snapshot import Snapshot
from engine.simulation.state import Rows
from engine.simulation.statistics import COLUMNS
from engine.timeline.breakpoints.breakpoint import Breakpoint
from muga_gui.style import theme
from muga_gui.widgets.labels import mid_sentence, name_label

_METHODS = {"neighbour.one-to-one": "Hill climbing", "neighbour.annealing": "Simulated annealing"}
"""The algorithms that only their breeding and replacement together identify."""

Statistics = tuple[FloatMatrix, ...]
"""Consecutive tables, each with a line for every one of the engine's `COLUMNS`."""


@dataclass(frozen=True, eq=False)
class RunView:
    snapshot: Snapshot
    history: Statistics
    columns: tuple[str, ...] = COLUMNS
    """The names of its tables' lines: `COLUMNS`, then those that its components add."""
    difference: str = ""
    """What tells it from the run beside it, unless that is only the kind of population."""
    needs_own_colour: bool = False
    """Whether the run to its left has the same kind of population, and so that kind's colour."""

    @property
    def colour(self) -> str:
        return theme.colours.second if self.needs_own_colour else theme.colours.of_kind(self.kind)

    @property
    def kind(self) -> str:
        return str(self.snapshot.setup["population.kind"])

    @property
    def method(self) -> str:
        """The papers' name for a genetic algorithm, or else the name of the run's breeding."""
        setup = self.snapshot.setup
        if not self._is_genetic:
            pair = f"{setup['breeding.name']}.{setup['replacement.name']}"
            return _METHODS.get(pair) or name_label("breeding", setup["breeding.name"])
        if setup["replacement.name"] == "crowding-distance":
            return "NSGA-II"
        if self.kind == "multiset":
            return "MGA"
        return "SGA" if setup["extinction.name"] == "none" else "ME-GA"

    @property
    def label(self) -> str:
        """A name that tells the run from the one that it is compared with."""
        if self.difference:
            return self.difference
        if self.method == "NSGA-II":
            return f"{self.method} ({self.kind})"
        return self.method if self._is_genetic else f"{mid_sentence(self.method)} ({self.kind})"

    @property
    def _is_genetic(self) -> bool:
        return "crossover" in self.snapshot.setup.roles_in_use


@dataclass(frozen=True)
class BranchView:
    name: str
    end: int
    edits: tuple[tuple[int, str], ...]
    best: float
    """The best fitness ever, or else the hypervolume, as last recorded."""


@dataclass(frozen=True, eq=False)
class Frame:
    run: RunView
    compared: RunView | None
    """In compare mode, the second run at the same generation."""
    compares_kinds: bool
    """Whether that run is the same with the other kind of population, as SGA is to MGA."""
    other_branches: dict[str, Statistics]
    edits: tuple[tuple[int, str], ...]
    """The generation and description of each edit on this branch."""
    choices: Choices
    """The choices of draws along the whole branch, even those after the cursor."""
    first_setup: Setup
    """The setup that the run started with, before any edit."""
    typed_rows: Rows | None
    """The population of generation 0, if the user changed its rows by hand."""
    compared_lacks_edits: bool
    """Whether there is a compared run, and rows were changed by hand, which it cannot follow."""
    end: int
    """The branch's last generation. The snapshot may show an earlier one."""
    run_number: int
    """This number changes when another run takes this one's place."""
    source: str
    """The preset or file that the setup came from, unless it has been changed since."""
    origin: str
    """The preset or file that the setup came from, for as long as its problem is unchanged."""
    running: bool
    heeds_stop: bool
    """Whether a stop rule can pause it. That is not so once it has been run on past one."""
    rate: float
    """The generations per second, while the run is running."""
    branch: str
    branches: tuple[BranchView, ...]
    breakpoints: tuple[Breakpoint, ...]
    hits: tuple[Breakpoint, ...]
    """The breakpoints that fired on arriving at this generation."""
    pauses: dict[int, str]
    """The breakpoints that have fired on this branch, as text by generation."""
    notice: str
    """Why the last move skipped generations, if it did."""
    revision: int
    """This number grows when the run gains something, but not when the cursor moves."""
    file: Path | None
    """The saved run that it was opened from or last saved as."""
    unsaved: bool
    is_worth_saving: bool
    """Whether the run would be hard to repeat, because it has edits or a file, or took long."""

    @property
    def snapshot(self) -> Snapshot:
        return self.run.snapshot

    @property
    def setup(self) -> Setup:
        return self.snapshot.setup

    @property
    def generation(self) -> int:
        return self.snapshot.generation

    @property
    def views(self) -> tuple[RunView, ...]:
        return (self.run, self.compared) if self.compared else (self.run,)
