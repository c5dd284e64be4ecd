"""Reads a study file, and builds its setups."""

import functools
import itertools
import math
import os
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import resources
from engine.core.objectives import REFERENCE_KEY
from engine.core.parameters import Param, Parameter, parameters_of, resolve
from engine.core.registry import components
from engine.plugins.placeholders import absence_in
from engine.setups.algorithms import ALGORITHMS
from engine.setups.checks import check_sense, check_target
from engine.setups.documents import Document, check_format, dotted, overridden
from engine.setups.setup import Setup
from engine.setups.tables import TABLE_ORDER
from engine.simulation.statistics import is_own
from engine.studies.design.grid import MOST_COLUMNS, Grid
from engine.studies.design.lists import ProblemEntry, listed_values, problems_of
from engine.studies.design.measures import MEASURES
from engine.studies.design.sources import Sources
from engine.studies.design.study import (
    ACROSS_PROBLEMS,
    MAX_RUNS,
    MAX_SEED,
    MAX_SETUPS,
    Cell,
    Claim,
    Experiment,
    Study,
    View,
    value_text,
)
from engine.support.errors import InputError, suggestion, within
from engine.support.gil import sharing_gil
from engine.timeline.loading import locate, read_toml

FORMAT = 2
Entry = TypeVar("Entry", View, Claim)


def _heading(
    title: str = "",
    description: str = "",
    seed: Annotated[int, Param("Decides every run's seed.", 0, MAX_SEED)] = 1,
    runs: Annotated[int, Param("Runs of each setup.", 1, MAX_RUNS)] = 32,
) -> None: ...


HEADING = parameters_of(_heading)
_TEXT = Parameter(type=str)
_BASE = Parameter(type=str, optional=True)
_TARGET = Parameter(optional=True)
_WORDS = Parameter(type=list, item=str)
_SETUP_KEYS = ("algorithm", "all_optima", *TABLE_ORDER, "choices")
_INHERITED = ("format", "setup", "problems", "algorithms", "sweep", "tests", "plugins")
_OF_THE_DESIGN = ("problems", "sweep")  # these keys of an algorithm's table change no setup
_OWN = ("figures", "claims")
_DEFAULT_TESTS = ("best_fitness", "success", "evaluations_to_target")


def studies() -> dict[str, str]:
    """Returns each built-in study's name and description."""
    return resources.catalogue("studies")


def load_study(
    source: str | os.PathLike[str] | Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> Study:
    """Load a study from a built-in study's name, a TOML file or a dict.

    `overrides` sets `runs`, `seed`, `title`, or a dotted key of every setup.
    """
    if isinstance(source, Mapping):
        return study_of(source, Path(), overrides)
    path = locate(source, "studies")
    document = {"title": path.stem, **read_toml(path)}
    with within(source):
        return study_of(document, path.parent, overrides)


def study_of(
    document: Mapping[str, Any], folder: Path, overrides: Mapping[str, Any] | None = None
) -> Study:
    """Check a study file's content, and build every setup that it asks for."""
    check_format(document, FORMAT)
    if "problem" in document:
        raise InputError(
            "this is one setup, not a study. A study has [problems.NAME] and "
            '[algorithms.NAME] tables, and an algorithm may start from base = "SETUP.toml".'
        )
    _check_keys(document, (*HEADING, "experiments", *_INHERITED, *_OWN), "")
    given = {**document, **(overrides or {})}
    heading = {
        key: each.check(given.get(key, each.default), key, folder) for key, each in HEADING.items()
    }
    changes = {key: value for key, value in (overrides or {}).items() if key not in HEADING}
    for key in changes:
        if key.partition(".")[0] not in _SETUP_KEYS:
            raise InputError(f"Cannot set {key}. {suggestion(key, [*HEADING, *TABLE_ORDER])}", key)
    sources, tables = Sources(folder), _experiment_tables(document)
    plans, setups = [], 0
    for name, table in tables.items():
        _check_so_far(setups)
        plans.append(_Plan.of(name, table, sources))
        setups += plans[-1].size
    _check_size(setups, heading["runs"])
    experiments: list[Experiment] = []
    forced = Sources(Path()).read_into(changes)  # their paths are relative to the working folder
    for plan in plans:
        first = sum(len(experiment.cells) for experiment in experiments)
        experiments.append(plan.experiment(first, forced))
    noted = tuple(f"{key}={value_text(value)}" for key, value in changes.items())
    heading["title"] = heading["title"] or "Study"
    as_format_1 = functools.partial(study_of, {**document, "format": 1}, folder, overrides)
    return Study(
        **heading,
        experiments=tuple(experiments),
        changes=noted,
        as_format_1=None if "format" in document else as_format_1,
    )


def with_runs(study: Study, runs: Any) -> Study:
    checked = HEADING["runs"].check(runs, "runs", Path())
    _check_size(len(study.cells), checked)
    return replace(study, runs=checked)


def is_named_by_label(label: str, table: Mapping[str, Any]) -> bool:
    """Whether an algorithm's table, as in `sga = {}`, is the algorithm that its label names."""
    return label in ALGORITHMS and table.keys() <= set(_OF_THE_DESIGN)


def _experiment_tables(document: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    shared = {key: document[key] for key in _INHERITED if key in document}
    own = {key: document[key] for key in _OWN if key in document}
    tables = _named_tables(document, "experiments", "")
    if not tables:
        return {"": shared | own}
    if own:
        raise InputError(f"{next(iter(own))} must be inside one of the experiments.")
    for name, table in tables.items():
        _check_keys(table, ("title", "description", *_INHERITED[1:], *_OWN), f"experiments.{name}.")
    return {name: {**shared, **table} for name, table in tables.items()}


def _check_so_far(setups: int) -> None:
    """Stop reading a study that is already too large, since each further list takes memory."""
    if setups > MAX_SETUPS:
        raise InputError(
            f"The study has at least {setups:,} setups, and the limit is {MAX_SETUPS:,}."
        )


def _check_size(setups: int, runs: int) -> None:
    if setups > MAX_SETUPS:
        raise InputError(f"The study has {setups:,} setups, and the limit is {MAX_SETUPS:,}.")
    if setups * runs > MAX_RUNS:
        raise InputError(
            f"runs: {setups:,} setups of {runs:,} runs make {setups * runs:,}, and the limit is "
            f"{MAX_RUNS:,}. Split the study.",
            "runs",
        )


@dataclass(frozen=True)
class _Algorithm:
    tables: Mapping[str, Any]
    problems: Collection[str]
    sweep: Mapping[str, Sequence[Any]]

    @classmethod
    def of(
        cls, table: Mapping[str, Any], prefix: str, problems: Mapping[str, ProblemEntry]
    ) -> "_Algorithm":
        _check_keys(table, ("base", *_SETUP_KEYS, *_OF_THE_DESIGN), prefix)
        known = [*dict.fromkeys([*(each.suite for each in problems.values()), *problems])]
        named = _WORDS.check(table.get("problems", known), f"{prefix}problems", Path())
        if not named:
            raise InputError(f"{prefix}problems is empty. Leave it out to use every problem.")
        for name in set(named).difference(known):
            raise InputError(f"{prefix}problems cannot be {name!r}. {suggestion(name, known)}")
        wanted = set(named)
        chosen = {label for label, each in problems.items() if {label, each.suite} & wanted}
        tables = {key: value for key, value in table.items() if key not in _OF_THE_DESIGN}
        return cls(tables, chosen, _sweep_in(table, prefix))

    @property
    def size(self) -> int:
        return len(self.problems) * _points_in(self.sweep)


@dataclass(frozen=True)
class _Plan:
    """An experiment's tables, whose size is known before any setup is built."""

    name: str
    prefix: str
    table: Mapping[str, Any]
    problems: Mapping[str, ProblemEntry]
    algorithms: Mapping[str, _Algorithm]
    sweep: Mapping[str, Sequence[Any]]
    sources: Sources

    @classmethod
    def of(cls, name: str, table: Mapping[str, Any], sources: Sources) -> "_Plan":
        prefix = f"experiments.{name}." if name else ""
        problems = _problems_in(table, prefix) or {"": ProblemEntry("", {})}
        _check_keys(_table(table, "setup", prefix), ("base", *_SETUP_KEYS), f"{prefix}setup.")
        sweep, algorithms, setups = _sweep_in(table, prefix), {}, 0
        for label, entry in (_named_tables(table, "algorithms", prefix) or {"default": {}}).items():
            if table.get("format") != 1 and is_named_by_label(label, entry):
                entry = {"algorithm": label, **entry}
            where = f"{prefix}algorithms.{label}."
            _check_so_far(setups)
            algorithms[label] = _Algorithm.of(entry, where, problems)
            setups += algorithms[label].size
            for key in algorithms[label].sweep.keys() & sweep.keys():
                raise InputError(f"{where}sweep.{key}: [sweep] sweeps that key already.")
        for label in problems:
            if not any(label in each.problems for each in algorithms.values()):
                raise InputError(f"{prefix}problems: no algorithm lists {label!r} in its problems.")
        return cls(name, prefix, table, problems, algorithms, sweep, sources)

    @property
    def size(self) -> int:
        return _points_in(self.sweep) * sum(each.size for each in self.algorithms.values())

    def experiment(self, first_index: int, changes: Mapping[str, Any]) -> Experiment:
        swept = {*self.sweep, *(key for each in self.algorithms.values() for key in each.sweep)}
        if clash := next((key for key in changes if key in swept), None):
            raise InputError(f"Cannot set {clash}, which the study sweeps.", clash)
        cells: list[Cell] = []
        for problem, algorithm in itertools.product(self.problems, self.algorithms):
            if problem in self.algorithms[algorithm].problems:
                with within(", ".join(filter(None, (self.name, problem, algorithm)))):
                    cells += self._cells(problem, algorithm, first_index + len(cells), changes)
        title, description = (
            _TEXT.check(self.table.get(key, ""), self.prefix + key, self.sources.folder)
            for key in ("title", "description")
        )
        if len({cell.setup.problem.objectives is None for cell in cells}) > 1:
            raise InputError(
                f"{self.prefix}problems: some have one objective and some several, which no "
                "measure compares. Give each kind a table [experiments.NAME] of its own."
            )
        bare = Experiment(self.name, title or self.name, description, tuple(cells), ())
        bare = replace(bare, order=tuple(self.algorithms))
        of_fronts = [name for name in ("hypervolume", "igd") if name in bare.own_measures]
        tests = self.table.get("tests", of_fronts or _DEFAULT_TESTS)
        allowed = replace(_WORDS, choices=_measures(bare, tests))
        return replace(
            bare,
            tests=allowed.check(tests, f"{self.prefix}tests", self.sources.folder),
            figures=self._entries(View, "figures", bare),
            claims=self._entries(Claim, "claims", bare),
        )

    def _cells(
        self, problem: str, algorithm: str, first_index: int, changes: Mapping[str, Any]
    ) -> Iterator[Cell]:
        target = _TARGET.check(self._entry(problem).get("target"), "target", self.sources.folder)
        own, suite = self.algorithms[algorithm].sweep, self.problems[problem].suite
        base, layers = self._layers(problem, self.algorithms[algorithm].tables)
        sweep = {**self.sweep, **own}
        points = sharing_gil(itertools.product(*sweep.values()))
        for index, values in enumerate(points, first_index):
            swept = dict(zip(sweep, values, strict=True))
            setup = self._setup(base, [*layers, self.sources.read_into(swept)], changes)
            self.sources.count_memory(setup.problem)
            check_sense(setup)
            _check_front(setup, target)
            if target is not None:
                check_target(setup, target, "target")
                setup = _reaching_for(setup, target)
            goal = setup["stop.target"] if target is None else target
            label = problem or setup["problem.name"]
            yield Cell(index, label, algorithm, swept, setup, goal, suite, tuple(own))

    def _entry(self, problem: str) -> Mapping[str, Any]:
        """Returns the table of the file that gives this problem."""
        return _table(self.table.get("problems", {}), self.problems[problem].suite, "")

    @property
    def _is_format_1(self) -> bool:
        return self.table.get("format") == 1

    def _setup(self, base: Document, layers: list[Document], changes: Mapping[str, Any]) -> Setup:
        if self._is_format_1:  # in format 1, defaults depend on everything that the file names
            base, layers = {**functools.reduce(overridden, layers, base), "format": 1}, []
        return Setup.of(base, self.sources.folder, layers=[*layers, {**changes, "seed": 0}])

    def _layers(self, label: str, algorithm: Mapping[str, Any]) -> tuple[Document, list[Document]]:
        """Returns the base, and the changes that `[setup]`, the problem and the algorithm make."""
        shared, own = dict(self.table.get("setup", {})), dict(algorithm)
        name = _BASE.check(own.pop("base", shared.pop("base", None)), "base", self.sources.folder)
        if name == "" or not (name or label or "problem" in shared | own):
            raise InputError('give a table [problems.NAME], or a setup as base = "mga-knapsack".')
        base: Document = {}
        if name:
            setup = self.sources.base(name)
            base = setup.document() if self._is_format_1 else setup.named_document()
        if "plugins" in self.table:
            base["plugins"] = self.table["plugins"]
        layers = [self._changes(shared)]
        if label:
            entry = self._entry(label)
            tables = {name: entry[name] for name in TABLE_ORDER[1:] if name in entry}
            tables["problem"] = self._shared_keys(label) | self.problems[label].keys
            layers.append({"problem": None, **self._changes(tables)})
        return base, [*layers, self._changes(own)]

    def _shared_keys(self, label: str) -> Document:
        """Returns the problem keys of `[setup]` that this problem takes."""
        shared = _table(self.table.get("setup", {}), "problem", f"{self.prefix}setup.")
        name = str(self.problems[label].keys["name"])
        if not shared or shared.get("name", name) != name:
            return {}
        taken = {each: set(problem.parameters) for each, problem in components("problem").items()}
        names = {str(other.keys["name"]) for other in self.problems.values()}
        usable = {"name", *(key for each in names for key in taken.get(each, ()))}
        for key in shared.keys() - usable:  # MuGA 0.1 accepted such a key, so it is not refused
            warnings.warn(
                f"{self.prefix}setup.problem.{key} is ignored, since no problem of the study takes "
                f"it. {suggestion(key, sorted(usable))}",
                stacklevel=1,
            )
        return {key: value for key, value in shared.items() if key in taken.get(name, ())}

    def _changes(self, tables: Mapping[str, Any]) -> Document:
        changes = self.sources.read_into(dotted(tables))
        if tables.get("stop") == {}:
            changes["stop"] = {}
        elif self._is_format_1 and "stop" in tables:
            changes.setdefault("stop", {})  # in format 1, the table replaced all earlier rules
        return changes

    def _entries(self, kind: type[Entry], key: str, experiment: Experiment) -> tuple[Entry, ...]:
        tables = self.table.get(key, [])
        if not isinstance(tables, list) or not all(isinstance(each, Mapping) for each in tables):
            raise InputError(f"{self.prefix}{key} must be a list of tables.")
        entries = []
        for number, table in enumerate(tables, 1):
            where = f"{self.prefix}{key}[{number}]"
            problem = "" if table.get("kind") in ACROSS_PROBLEMS else experiment.problems[0]
            given = {"problem": problem, "measure": experiment.main_measure, **table}
            if kind is View and not self._is_format_1:
                given.setdefault("against", experiment.budget)
            entry = kind(**resolve(parameters_of(kind), given, where, self.sources.folder))
            _check_entry(entry, experiment, where)
            entries.append(entry)
        return tuple(entries)


def _check_front(setup: Setup, target: float | None) -> None:
    objectives = setup.problem.objectives
    if objectives and target is not None:
        raise InputError("target: it is one fitness, and this problem has several objectives.")
    if objectives and not objectives.reference_point:
        raise InputError(
            f"{REFERENCE_KEY}: a study compares hypervolumes, so all its runs need the same "
            "reference point. Give the worst value of each objective that still matters. The "
            "summary of one `muga run` suggests a point.",
            REFERENCE_KEY,
        )


def _reaching_for(setup: Setup, target: float) -> Setup:
    """Keep the optimum rule from ending runs at the tolerance, short of a finer target."""
    problem = setup.problem
    if not setup["stop.optimum"] or setup["stop.target"] is not None or problem.optimum is None:
        return setup
    is_finer = problem.score_reaching(target) > problem.score_reaching(problem.optimum)
    return setup.changed({"stop.target": target}) if is_finer else setup


def _measures(experiment: Experiment, named: Any, over_time: bool = False) -> tuple[str, ...]:
    """The measures that may be named. Without its code, a plug-in may have any of its own."""
    components = (each for cell in experiment.cells for each in cell.setup.components.values())
    own = experiment.measures(over_time)
    if absence_in(components):
        own += tuple(filter(is_own, map(str, named if isinstance(named, list) else [named])))
    return own


def _check_entry(entry: View | Claim, experiment: Experiment, where: str) -> None:
    def check(key: str, value: str, known: Sequence[str]) -> None:
        if value not in known:
            raise InputError(f"{where}.{key} cannot be {value!r}. {suggestion(value, known)}")

    is_across = isinstance(entry, View) and entry.kind in ACROSS_PROBLEMS
    suites = dict.fromkeys(cell.suite for cell in experiment.cells if is_across)
    if entry.problem or not is_across:
        check("problem", entry.problem, [*filter(None, suites), *experiment.problems])
    algorithms = list(dict.fromkeys(cell.algorithm for cell in experiment.on(entry.problem)))
    over_time = isinstance(entry, View) and entry.is_over_time
    check("measure", entry.measure, _measures(experiment, [entry.measure], over_time))
    if isinstance(entry, Claim):
        check("algorithm", entry.algorithm, algorithms)
        if entry.paper is None or experiment.swept_keys:
            raise InputError(f"{where} needs a number as `paper`, in an experiment with no sweep.")
        return
    if not experiment.can_show(entry.kind):
        raise InputError(f"{where}: '{entry.kind}' needs one fitness, not several objectives.")
    for algorithm in entry.algorithms or ():
        check("algorithms", algorithm, algorithms)
    mapped = set(experiment.mapped(entry.problem))
    if entry.kind == "heat" and not mapped.intersection(entry.algorithms or algorithms):
        raise InputError(f"{where}: a heat map needs a sweep of two keys.")
    if entry.kind in ("ranks", "table") and not Grid.shown(experiment, entry).is_table:
        raise InputError(
            f"{where}: '{entry.kind}' needs several problems, and at most {MOST_COLUMNS} setups "
            "on each."
        )
    takes_log = entry.kind == "box" or entry.is_over_time
    if entry.log_fitness and not (takes_log and MEASURES[entry.measure].better == "fitter"):
        raise InputError(f"{where}.log_fitness is for the curves or box plots of a fitness.")


def _problems_in(table: Mapping[str, Any], prefix: str) -> dict[str, ProblemEntry]:
    """A problem's keys may be written as `name` or as `problem.name`."""
    problems: dict[str, ProblemEntry] = {}
    for label, entry in _named_tables(table, "problems", prefix).items():
        _check_so_far(len(problems))
        where = f"{prefix}problems.{label}"
        keys = {key: entry[key] for key in entry if key not in ("target", *TABLE_ORDER)}
        found = problems_of(
            where, label, {"name": label, **keys, **_table(entry, "problem", f"{where}.")}
        )
        for twice in found.keys() & problems.keys():
            raise InputError(f"{where}: another problem has the label {twice!r} too.")
        problems |= found
    return problems


def _sweep_in(parent: Mapping[str, Any], prefix: str) -> dict[str, list[Any]]:
    sweep: dict[str, list[Any]] = {}
    for key, values in dotted(_table(parent, "sweep", prefix)).items():
        where = f"{prefix}sweep.{key}"
        _check_swept(where, key)
        _check_so_far(_points_in(sweep))
        sweep[key] = listed_values(where, values)
    return sweep


def _points_in(sweep: Mapping[str, Sequence[Any]]) -> int:
    return math.prod(map(len, sweep.values()))


def _check_swept(where: str, key: str) -> None:
    table, _, name = key.partition(".")
    if key not in ("algorithm", "all_optima") and (table not in TABLE_ORDER or not name):
        raise InputError(f"{where}: sweep a table's key, as in mutation.probability = [0.01, 0.1].")


def _table(parent: Mapping[str, Any], key: str, prefix: str) -> Mapping[str, Any]:
    table = parent.get(key, {})
    if not isinstance(table, Mapping):
        raise InputError(f"{prefix}{key} must be a table of keys.", key)
    return table


def _named_tables(parent: Mapping[str, Any], key: str, prefix: str) -> dict[str, Any]:
    tables = parent.get(key, {})
    if not isinstance(tables, Mapping) or not all(
        label.strip() and isinstance(table, Mapping) for label, table in tables.items()
    ):
        raise InputError(f"{prefix}{key} must hold named tables, as in [{prefix}{key}.NAME].", key)
    return dict(tables)


def _check_keys(table: Mapping[str, Any], known: Sequence[str], prefix: str) -> None:
    for key in table:
        if key not in known:
            raise InputError(f"Unknown key {prefix}{key}. {suggestion(key, known)}", key)
