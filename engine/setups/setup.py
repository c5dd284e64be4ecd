"""A setup: a checked value for everything that decides a run."""

import os
import secrets
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from engine.core.encoding import Encoding
from engine.core.parameters import AUTO, Parameter, resolve
from engine.core.problem import Problem
from engine.core.registry import Component, lookup
from engine.plugins.components import Plugin
from engine.plugins.requirements import check_needs, needs_of
from engine.setups.algorithms import (
    ALGORITHM,
    ALL_OPTIMA,
    RECOMMENDED,
    STAGE_TABLES,
    carried_over,
    check_fit,
    nearest,
    stages_in_format_1,
    tables_of,
)
from engine.setups.checks import (
    check_all_optima,
    check_distances,
    check_islands,
    check_population,
    check_sense,
)
from engine.setups.choices import Choices
from engine.setups.documents import (
    FORMAT,
    LIMITS,
    Document,
    check_outline,
    overridden,
    path_from,
)
from engine.setups.migration import migrated, with_tour_repair
from engine.setups.objectives import check_objectives
from engine.setups.statistics import statistics_in
from engine.setups.tables import PLAIN_TABLES, TABLE_ORDER
from engine.stages.roles import OPERATOR_ROLES
from engine.support.errors import InputError
from engine.support.files import DataFile, replacing
from engine.support.limits import MAX_FILE_BYTES, MAX_GROWN_BROOD
from engine.support.outputs import check_replaceable

_SEQUENCES = (np.ndarray, list, tuple)
SEED = Parameter("The same seed gives the same run.", low=0, name="seed", type=int)


@dataclass(frozen=True, eq=False, repr=False)
class Setup:
    """A setup is frozen. `setup["stop.target"]` reads a key, and `changed` makes another setup."""

    seed: int
    tables: Mapping[str, Mapping[str, Any]]
    components: Mapping[str, Component]
    problem: Problem
    algorithm: str = RECOMMENDED
    """The algorithm that it started from. Its `tables` may depart from that."""
    notices: Mapping[str, str] = field(default_factory=dict)
    """A notice for each plug-in whose code has changed since the setup was saved, by role."""
    named: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The keys that the user gave in each table. The others follow the algorithm."""
    choices: Choices = field(default_factory=Choices)
    """The draws that are decided in advance."""
    all_optima: bool = False
    """Whether it searches for every global optimum."""

    def __eq__(self, other: object) -> bool:
        compared = "seed", "tables", "choices", "all_optima"
        return isinstance(other, Setup) and all(
            getattr(self, name) == getattr(other, name) for name in compared
        )

    def __repr__(self) -> str:
        return f"<Setup of {self['problem.name']}: {self.algorithm}, seed {self.seed}>"

    def __getitem__(self, key: str) -> Any:
        table, _, name = key.partition(".")
        if key == "choices":
            return self.choices.document()
        if key in ("seed", "algorithm", "all_optima"):
            return getattr(self, key)
        return self.tables[table][name] if name else self.tables[table]

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"named": self.named}
        return Setup.of, (self.document(), Path(), self.plugins), state

    @property
    def plugins(self) -> dict[str, Component]:
        """Its plug-ins by key. The setup and its variants keep them, whatever is loaded later."""
        return {each.key: each for each in self.components.values() if isinstance(each, Plugin)}

    @property
    def files(self) -> list[DataFile]:
        values = (value for table in self.tables.values() for value in table.values())
        return [value for value in values if isinstance(value, DataFile)]

    @property
    def offspring(self) -> int:
        population = self.tables["population"]
        return int(population["size" if population["offspring"] == AUTO else "offspring"])

    @property
    def most_children(self) -> int:
        """The room for one generation's children. A breeding operator may vary their number."""
        growth = getattr(self.components["breeding"], "growth", 1)
        if self["population.offspring"] != AUTO:
            return self.offspring
        return max(self.offspring, min(growth * self.offspring, MAX_GROWN_BROOD // self.islands))

    @property
    def islands(self) -> int:
        """How many populations it has. One is a run without islands."""
        return int(self.tables["islands"]["count"])

    @property
    def stop_rules(self) -> dict[str, Any]:
        """The rules that are turned on. A limit or a target of 0 counts as one."""
        rules = self.tables["stop"].items()
        return {rule: value for rule, value in rules if value is not None and value is not False}

    @property
    def roles_in_use(self) -> list[str]:
        """The roles that a generation calls. Random search, for one, has no use for a crossover."""
        mates = getattr(self.components["breeding"], "mates", False)
        return [
            name
            for name, role in OPERATOR_ROLES.items()
            if (mates or not role.is_part_of_mating)
            and (name != "rescaling" or self["population.kind"] == "multiset")
        ]

    def parameters(self, table: str) -> Mapping[str, Parameter]:
        return PLAIN_TABLES[table] if table in PLAIN_TABLES else self.components[table].parameters

    def values(self, role: str) -> dict[str, Any]:
        """A component's parameter values, without its name."""
        return {name: value for name, value in self.tables[role].items() if name != "name"}

    def document(self) -> Document:
        """The tables of a setup file. A file's value is a `DataFile`, which holds its content."""
        tables = {
            name: {key: value for key, value in table.items() if value is not None}
            for name, table in self.tables.items()
        }
        if not any(limit in tables["stop"] for limit in LIMITS):
            tables["stop"]["evaluations"] = False  # or the default budget would apply
        needs = {"plugins": needs_of(self.plugins.values())} if self.plugins else {}
        heading = {"format": FORMAT, "seed": self.seed, "algorithm": self.algorithm}
        return {**heading, **self._stated_all_optima(), **tables, **self._stated_choices(), **needs}

    def _stated_all_optima(self) -> Document:
        return {"all_optima": True} if self.all_optima else {}

    def _stated_choices(self) -> Document:
        return {"choices": self["choices"]} if self.choices else {}

    def named_document(self) -> Document:
        """A document with only what the user gave, which makes the same setup."""
        tables = {
            name: {key: self.tables[name][key] for key in keys if key in self.tables[name]}
            for name, keys in self.named.items()
            if name in self.tables
        }
        usual = tables_of(self.algorithm, self.problem, self.all_optima)["stop"]
        # A run's stop rules can be replaced as a whole, so they are compared as well.
        if unusual := {k: v for k, v in self["stop"].items() if v != usual.get(k)}:
            tables["stop"] = tables.get("stop", {}) | unusual
        if any(limit in tables.get("stop", ()) for limit in LIMITS):
            tables["stop"] = dict(self["stop"])
        algorithm = {"algorithm": self.algorithm} if "algorithm" in self.named else {}
        return {
            "format": FORMAT,
            "seed": self.seed,
            **algorithm,
            **self._stated_all_optima(),
            **tables,
            **self._stated_choices(),
        }

    def changed(self, changes: Mapping[str, Any]) -> "Setup":
        """A setup that differs from this one only in the keys that `changes` names."""
        setup = Setup.of(self.named_document(), held=self.plugins, layers=[changes])
        if changes:
            check_sense(setup)
        return setup

    def with_choices(self, choices: Choices) -> "Setup":
        return replace(self, choices=choices)

    def afresh(self) -> "Setup":
        """The same setup, starting at generation 0 even if it came from a saved run."""
        return self

    def toml(self, folder: Path | None = None) -> str:
        """The text of a setup file in `folder`, to which its paths are relative."""
        document = self.document()
        for table in TABLE_ORDER:
            for key, value in document[table].items():
                if isinstance(value, DataFile):
                    document[table][key] = path_from(folder, value.path)
        for need in document.get("plugins", ()):
            if "path" in need:
                need["path"] = path_from(folder, Path(need["path"]))
        return tomli_w.dumps(document, multiline_strings=True)

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write a setup file. Without `force`, it replaces no other kind of file.

        A problem file that is not on the disk as it was read, as in a saved run, goes beside it.
        """
        if not force:
            check_replaceable(path, "a setup", _is_setup_file)
        target, tables = Path(os.path.abspath(path)), dict(self.tables)
        for name, table in self.tables.items():
            for key, file in table.items():
                if isinstance(file, DataFile) and not _is_on_disk(file):
                    beside = replace(file, path=target.with_name(f"{target.stem}-{file.name}"))
                    with replacing(beside.path) as draft:
                        draft.write_bytes(file.content)
                    tables[name] = {**tables[name], key: beside}
        text = replace(self, tables=tables).toml(target.parent)
        with replacing(path) as draft:
            draft.write_text(text, "utf-8")

    @classmethod
    def of(
        cls,
        document: Mapping[str, Any],
        folder: Path = Path(),
        held: Mapping[str, Component] | None = None,
        layers: Sequence[Mapping[str, Any]] = (),
    ) -> "Setup":
        """Check a setup file's content, read the files it names, and fill in what it leaves out.

        Each of `layers` holds changes, which are made in turn. Plug-ins that are `held` go before
        those on offer. No plug-in file is run.
        """
        is_format_1, layers = document.get("format") == 1, [migrated(document), *layers]
        document = _layered(layers)  # the algorithm's stages depend on the problem
        check_outline(document)
        if document["problem"]["name"] == "tsp":
            layers = [*map(with_tour_repair, layers)]
            document = _layered(layers)
        notices = check_needs(document, folder, held or {})
        seed = SEED.check(document.get("seed", secrets.randbelow(2**31)), "seed", folder)
        chosen: dict[str, Component] = {}
        tables: dict[str, dict[str, Any]] = {}

        def choose(role: str, table: Mapping[str, Any], encoding: Any = None) -> dict[str, Any]:
            given = dict(table)
            name = given.pop("name")
            component = (held or {}).get(f"{role}.{name}")
            if component is None or (encoding and not component.fits(encoding)):
                component = lookup(role, name, encoding)
            chosen[role] = component
            if role in notices:  # a saved run must still open after a parameter has gone
                given = {key: given[key] for key in given if key in component.parameters}
            values = resolve(component.parameters, given, role, folder)
            tables[role] = {"name": component.name, **values}
            return values

        values = choose("problem", document["problem"])
        problem = _build_problem(chosen["problem"], tuple(values.items()))
        if is_format_1 and "algorithm" not in document:
            layers = [stages_in_format_1(problem), *layers]
        document = _layered(layers, problem)
        algorithm = _algorithm_in(document)
        check_fit(algorithm, problem)
        all_optima = _wants_all_optima(document)
        check_all_optima(problem, all_optima)
        defaults = tables_of(algorithm, problem, all_optima)
        for name in TABLE_ORDER[1:]:
            given, default = document.get(name, {}), defaults.get(name, {})
            is_swapped = name in OPERATOR_ROLES and given.get("name") not in (None, default["name"])
            table = given if is_swapped else {**default, **given}
            if name == "population" and "first" in table:
                table["first"] = _as_texts(table["first"], problem.encoding)
            if name in OPERATOR_ROLES:
                choose(name, table, problem.encoding)
            else:
                tables[name] = resolve(PLAIN_TABLES[name], table, name, folder)
        chosen |= statistics_in(tables["record"], held or {}, problem.encoding)
        named = {name: tuple(document[name]) for name in TABLE_ORDER if document.get(name)}
        if "algorithm" in document:
            named["algorithm"] = ()
        elif is_format_1 and (algorithm := nearest(tables, problem)) != RECOMMENDED:
            named = {"algorithm": (), **{name: tuple(tables[name]) for name in TABLE_ORDER}}
        elif is_format_1 and stages_in_format_1(problem):
            named["algorithm"] = ()  # so that another algorithm leaves those stages behind
        choices = Choices.of(document.get("choices", ()))
        choices.check_against(problem.encoding)
        setup = cls(seed, tables, chosen, problem, algorithm, notices, named, choices, all_optima)
        check_objectives(setup)
        check_population(setup)
        check_distances(setup)
        check_islands(setup)
        return setup


def _layered(layers: Sequence[Mapping[str, Any]], problem: Problem | None = None) -> Document:
    """The layers merged. A change of algorithm keeps only the departures from the old one."""
    named: Document = {}
    for layer in layers:
        algorithm = _algorithm_in(layer if "algorithm" in layer else named)
        wanted_all = _wants_all_optima(named)
        wants_all = _wants_all_optima(layer) if "all_optima" in layer else wanted_all
        old = named.get("algorithm", algorithm)
        if problem and (old, wanted_all) != (algorithm, wants_all):
            others = {key: value for key, value in named.items() if key not in STAGE_TABLES}
            named = others | carried_over(named, old, algorithm, problem, wanted_all)
        usual = tables_of(algorithm, problem, wants_all) if problem else {}
        named = overridden(named, layer, usual)
    return named


def _algorithm_in(document: Mapping[str, Any]) -> str:
    given = document.get("algorithm")
    return str(ALGORITHM.check(RECOMMENDED if given is None else given, "algorithm", Path()))


def _wants_all_optima(document: Mapping[str, Any]) -> bool:
    given = document.get("all_optima")
    return given is not None and bool(ALL_OPTIMA.check(given, "all_optima", Path()))


@lru_cache(maxsize=4)
def _build_problem(component: Component, values: tuple[tuple[str, Any], ...]) -> Problem:
    """The result is cached, so that changing an operator does not read the problem again."""
    try:
        problem: Problem = component.function(**dict(values))
    except InputError as error:
        error.key = error.key or "problem"
        raise
    return problem


def _is_setup_file(path: Path) -> bool:
    with suppress(ValueError, OSError), open(path, "rb") as stream:
        return "problem" in tomllib.loads(stream.read(MAX_FILE_BYTES).decode("utf-8-sig"))
    return False


def _is_on_disk(file: DataFile) -> bool:
    try:
        return file.path.is_file() and DataFile.read(file.path).content == file.content
    except (InputError, OSError):
        return False


def _as_texts(first: Any, encoding: Encoding) -> Any:
    """`population.first`, with each genotype that is given as numbers or a dict written as text."""
    first = [first] if isinstance(first, Mapping) else first
    if not isinstance(first, _SEQUENCES):
        return first
    if encoding.length > 1 and len(first) and all(isinstance(gene, Real) for gene in first):
        first = [first]  # one genotype, without the brackets of the list around it
    if encoding.names:
        try:
            return [encoding.text(encoding.parse(each)) for each in first]
        except InputError as error:
            raise InputError(f"population.first: {error}", "population.first") from None
    return [" ".join(map(str, each)) if isinstance(each, _SEQUENCES) else each for each in first]
