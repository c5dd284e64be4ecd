"""A study: setups to compare, the seeds that they share, and what to report."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Literal

from engine.core import constraints
from engine.core.parameters import Param
from engine.plugins.components import Plugin
from engine.setups.setup import Setup
from engine.setups.tables import TABLE_ORDER
from engine.simulation.own_statistics import columns_of
from engine.simulation.statistics import COLUMNS, with_own
from engine.stages.roles import OPERATOR_ROLES
from engine.studies.design.measures import MEASURES, OF_ONE_FITNESS, OF_THE_FRONT

MAX_SETUPS = 5_000
MAX_RUNS = 200_000
"""The limit applies to the runs of all of a study's setups together."""
SEED_STEP = 1_000_000
MAX_SEED = 999_999_999
"""A run's seed then has at most 15 digits, which a spreadsheet keeps."""
_METHOD_KEYS = ("constraint", "greedy_start", "encoding", "bits")

ViewKind = Literal[
    "curves", "box", "success", "expected", "distribution", "heat", "sample", "runs",
    "targets", "ranks", "table",
]  # fmt: skip
ACROSS_PROBLEMS = ("targets", "ranks", "table")
"""These kinds take several problems: all of them, unless the view names a table of the file."""
_MEASURE_OF_KIND = {
    "success": "success",
    "expected": "evaluations_to_target",
    "distribution": "evaluations_to_target",
    "targets": "targets_reached",
}


@dataclass(frozen=True)
class View:
    """A request for one figure, from the report or from the window."""

    kind: ViewKind = "curves"
    problem: str = ""
    measure: str = "best_fitness"
    algorithms: tuple[str, ...] | None = None
    against: Literal["generations", "evaluations"] = "generations"
    average: Literal["mean", "median"] = "mean"
    log: bool = False
    title: str = ""
    caption: str = ""
    log_fitness: bool = False
    """Whether fitness has a logarithmic axis. It then shows the distance to a known optimum."""

    @property
    def shown_measure(self) -> str:
        """Some kinds of figure always show the same measure."""
        return _MEASURE_OF_KIND.get(self.kind, self.measure)

    @property
    def is_over_time(self) -> bool:
        return self.kind in ("curves", "sample")

    @property
    def is_figure(self) -> bool:
        return self.kind not in ("runs", "table")


@dataclass(frozen=True)
class Claim:
    """A published mean, to be set beside the study's own."""

    text: str = ""
    problem: str = ""
    algorithm: str = ""
    measure: str = "best_fitness"
    relative_to: str = ""
    """The algorithm, or the problem's reference value, by which the measure is divided."""
    paper: float | None = None
    paper_runs: Annotated[int, Param(low=1, high=MAX_RUNS)] = 1
    rounding: Annotated[float, Param(low=0)] = 0.0
    """The printed number may be this far from the one that was measured."""
    printed: str = ""
    """The paper's words, if they are not just the number."""
    note: str = ""
    why: str = ""
    """An explanation that is shown only if our number differs from the paper's."""


@dataclass(frozen=True, eq=False)
class Cell:
    """One problem, one algorithm and one value of each swept key."""

    index: int
    problem: str
    algorithm: str
    swept: Mapping[str, Any]
    setup: Setup = field(repr=False)
    target: float | None = None
    """The fitness that counts as success, if it is not the problem's optimum."""
    suite: str = ""
    """The label of its problem's table in the file, which may give several problems."""
    own_keys: Sequence[str] = ()
    """The swept keys that only its algorithm sweeps."""

    @cached_property
    def instance(self) -> dict[str, Any]:
        """The problem's keys, without those that only say how it is searched."""
        # A plug-in's parameter of such a name may mean anything.
        built_in = () if isinstance(self.setup.components["problem"], Plugin) else _METHOD_KEYS
        methods = *built_in, *constraints.METHOD_KEYS
        return {key: value for key, value in self.setup["problem"].items() if key not in methods}

    @property
    def point(self) -> str:
        return self.point_of(self.swept)

    def point_of(self, keys: Iterable[str]) -> str:
        return ", ".join(f"{key} = {value_text(self.swept[key])}" for key in keys)

    @property
    def shared_point(self) -> str:
        """The values of the sweep that all algorithms share."""
        return self.point_of(key for key in self.swept if key not in self.own_keys)

    @property
    def variant(self) -> str:
        """Its algorithm, with the values of that algorithm's own sweep."""
        return ", ".join(filter(None, (self.algorithm, self.point_of(self.own_keys))))

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.problem, self.algorithm, self.point)))


@dataclass(frozen=True, eq=False)
class Experiment:
    """An experiment runs each of its algorithms on its problems, at every swept value."""

    name: str
    title: str
    description: str
    cells: tuple[Cell, ...]
    tests: tuple[str, ...]
    """The measures on which its algorithms are compared."""
    figures: tuple[View, ...] = ()
    claims: tuple[Claim, ...] = ()
    order: tuple[str, ...] = ()
    """Its algorithms as the file lists them. Folders of earlier versions do not have it."""

    @cached_property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(cell.problem for cell in self.cells))

    @cached_property
    def algorithms(self) -> list[str]:
        return list(self.order or dict.fromkeys(cell.algorithm for cell in self.cells))

    @cached_property
    def own_measures(self) -> tuple[str, ...]:
        """The statistics that its components add, such as `mutation.step`."""
        names = (name for cell in self.cells for name in columns_of(cell.setup))
        return with_own(names)[len(COLUMNS) :]

    @property
    def has_fronts(self) -> bool:
        """Whether its problems have several objectives. Either all of them do, or none."""
        return self.cells[0].setup.problem.objectives is not None

    @property
    def main_measure(self) -> str:
        return "hypervolume" if self.has_fronts else "best_fitness"

    def measures(self, over_time: bool = False) -> tuple[str, ...]:
        """Those that its runs have, or else those of them that have a curve."""
        usual = (name for name in MEASURES if not (self.has_fronts and name in OF_ONE_FITNESS))
        first = [name for name in OF_THE_FRONT if name in self.own_measures]
        names = dict.fromkeys((*first, *usual, *self.own_measures))
        return tuple(name for name in names if MEASURES[name].column or not over_time)

    def can_show(self, kind: str) -> bool:
        """Whether a kind of view makes sense. Several objectives have no target and no one best."""
        return not self.has_fronts or kind not in (*_MEASURE_OF_KIND, "runs")

    @cached_property
    def budget(self) -> Literal["generations", "evaluations"]:
        """What its runs are limited by, which is the fair horizontal axis."""
        limits = (cell.setup["stop.evaluations"] for cell in self.cells)
        return "evaluations" if all(limits) else "generations"

    @cached_property
    def swept_keys(self) -> list[str]:
        return list(dict.fromkeys(key for cell in self.cells for key in cell.swept))

    def mapped(self, problem: str) -> list[str]:
        """Returns the algorithms with two swept keys, which is what a heat map needs."""
        return list(dict.fromkeys(c.algorithm for c in self.on(problem) if len(c.swept) == 2))

    def on(self, problem: str) -> list[Cell]:
        """`problem` may also label a table that gives several problems, or be empty for all."""
        return [cell for cell in self.cells if not problem or problem in (cell.problem, cell.suite)]

    def shown(self, view: View) -> list[Cell]:
        wanted = view.algorithms or self.algorithms
        return [cell for cell in self.on(view.problem) if cell.algorithm in wanted]

    def label(self, cell: Cell) -> str:
        """Returns the label that tells a cell from the others on its problem."""
        if not cell.swept:
            return cell.algorithm
        return f"{cell.algorithm}, {cell.point}" if len(self.algorithms) > 1 else cell.point


@dataclass(frozen=True, eq=False)
class Study:
    title: str
    description: str
    seed: int
    runs: int
    experiments: tuple[Experiment, ...] = field(repr=False)
    changes: tuple[str, ...] = ()
    """Keys of every setup that were set from outside the file, as KEY=VALUE."""
    as_format_1: "Callable[[], Study] | None" = field(default=None, repr=False)
    """Reads the file again as MuGA 0.1 did. It is None if the file states its format."""
    notes: tuple[str, ...] = ()
    """Sentences on how the file was read."""

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for experiment in self.experiments for cell in experiment.cells]

    @property
    def total_runs(self) -> int:
        return self.runs * len(self.cells)

    def seed_of(self, run: int) -> int:
        """Runs count from 1. Every cell uses the same seeds, and no other study seed does."""
        return self.seed * SEED_STEP + run

    def setup_of(self, cell: Cell, run: int) -> Setup:
        """Returns the setup that repeats this run exactly."""
        return replace(cell.setup, seed=self.seed_of(run))


def tables_in_use(setup: Setup) -> list[str]:
    """Returns the names of a setup's tables, without the roles that its runs never call."""
    unused = OPERATOR_ROLES.keys() - setup.roles_in_use
    return [table for table in TABLE_ORDER if table not in unused]


def value_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
