"""A setup: a checked value for everything that decides a run."""

import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli_w

from engine.core.errors import InputError
from engine.core.files import DataFile, replacing
from engine.core.limits import MAX_COMPARED_WORDS, MAX_POPULATION_BYTES
from engine.core.parameters import AUTO, Parameter, resolve
from engine.core.problem import Problem
from engine.core.registry import OPERATOR_ROLES, Component, lookup
from engine.plugins.components import Plugin
from engine.plugins.needs import check_needs, needs_of
from engine.simulation.defaults import recommended
from engine.simulation.documents import FORMAT, Document, check_outline, overridden, path_from
from engine.simulation.tables import PLAIN_TABLES, TABLE_ORDER

if TYPE_CHECKING:
    from engine.simulation.branches import Past

SEED = Parameter("The same seed gives the same run.", low=0, name="seed", type=int)


@dataclass(frozen=True)
class Setup:
    """Immutable. `setup["mutation.probability"]` reads a key, and `changed` makes a variant."""

    seed: int
    tables: Mapping[str, Mapping[str, Any]]
    components: Mapping[str, Component] = field(compare=False, repr=False)
    problem: Problem = field(compare=False, repr=False)
    past: "Past | None" = field(default=None, compare=False, repr=False)
    """The saved run that this setup continues."""
    notices: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """By role, for each plug-in whose code has changed since the setup was saved."""

    def __getitem__(self, key: str) -> Any:
        table, _, name = key.partition(".")
        if key == "seed":
            return self.seed
        return self.tables[table][name] if name else self.tables[table]

    def __reduce__(self) -> tuple[Any, ...]:
        return Setup.of, (self.document(), Path(), self.plugins), {"past": self.past}

    @property
    def plugins(self) -> dict[str, Component]:
        """By key. The setup and its variants keep this code, whatever is loaded later."""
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
    def stop_rules(self) -> dict[str, Any]:
        """Those that are given. A limit or a target of 0 is one."""
        rules = self.tables["stop"].items()
        return {rule: value for rule, value in rules if value is not None and value is not False}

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
        needs = {"plugins": needs_of(self.plugins.values())} if self.plugins else {}
        return {"format": FORMAT, "seed": self.seed, **tables, **needs}

    def changed(self, changes: Mapping[str, Any]) -> "Setup":
        setup = Setup.of(overridden(self.document(), changes), held=self.plugins)
        return self.past.continued_with(setup) if self.past else setup

    def afresh(self) -> "Setup":
        """The same setup, starting at generation 0 even if it came from a saved run."""
        return replace(self, past=None) if self.past else self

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

    def save(self, path: str | Path) -> None:
        """A problem file that is not on the disk as it was read, as in a saved run, goes beside."""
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
    ) -> "Setup":
        """Check a setup file's content, read the files it names, and fill in what it leaves out.

        Plug-ins that are `held` go before those on offer. No plug-in file is run.
        """
        check_outline(document)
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
        defaults = recommended(problem.encoding, document)
        for name in TABLE_ORDER[1:]:
            given = document.get(name, {})
            complete = "name" in given or (name == "stop" and name in document)
            table = given if complete else {**defaults.get(name, {}), **given}
            if name in OPERATOR_ROLES:
                choose(name, table, problem.encoding)
            else:
                tables[name] = resolve(PLAIN_TABLES[name], table, name, folder)
        setup = cls(seed, tables, chosen, problem, notices=notices)
        _check_population(setup)
        _check_distances(setup)
        return setup


@lru_cache(maxsize=4)
def _build_problem(component: Component, values: tuple[tuple[str, Any], ...]) -> Problem:
    """Cached, so that changing an operator neither reads nor solves the problem again."""
    try:
        problem: Problem = component.function(**dict(values))
    except InputError as error:
        error.key = error.key or "problem"
        raise
    return problem


def _is_on_disk(file: DataFile) -> bool:
    try:
        return file.path.is_file() and DataFile.read(file.path).content == file.content
    except (InputError, OSError):
        return False


def _check_population(setup: Setup) -> None:
    population, encoding = setup["population"], setup.problem.encoding
    needed = 8 * encoding.words * (population["size"] + setup.offspring)
    if needed > MAX_POPULATION_BYTES:
        raise InputError(
            f"population.size: {population['size']:,} parents and {setup.offspring:,} children of "
            f"{encoding.length:,} genes need {needed >> 20:,} MB, and the limit is "
            f"{MAX_POPULATION_BYTES >> 20} MB. Use a smaller population or a shorter genome.",
            "population.size",
        )
    if population["radius"] > 0 and population["kind"] == "simple":
        raise InputError(
            'population.radius must be 0 unless population.kind is "multiset".', "population.radius"
        )
    try:
        for genotype in population["first"] or ():
            encoding.parse(genotype)
    except InputError as error:
        raise InputError(f"population.first: {error}", "population.first") from None


def _check_distances(setup: Setup) -> None:
    """A generation cannot be interrupted, so it must not take hours."""
    size = setup["population.size"]
    if setup["population.radius"] > 0:
        cause, partners = "a radius", size
    elif getattr(setup.components["replacement"], "needs_distances", False):
        cause = f"the replacement '{setup['replacement.name']}'"
        partners = min(size, setup["replacement"].get("window", size))
    else:
        return
    pairs = (size + setup.offspring) * partners
    limit = MAX_COMPARED_WORDS // setup.problem.encoding.words
    if pairs > limit:
        raise InputError(
            f"population.size: with {cause}, each generation compares {pairs:,} pairs of "
            f"genotypes, and the limit for this genome is {limit:,}. Use a smaller population.",
            "population.size",
        )
