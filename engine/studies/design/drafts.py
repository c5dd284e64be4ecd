"""A study file that is being written, by hand or from setups."""

import copy
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import tomli_w

import resources
from engine.setups.algorithms import STAGE_TABLES, departures, nearest, tables_of
from engine.setups.documents import Document, dotted, path_from
from engine.setups.setup import Setup
from engine.setups.tables import PLAIN_TABLES
from engine.setups.variants import counterpart
from engine.studies.design.reading import FORMAT, HEADING, is_named_by_label, study_of
from engine.studies.design.sources import path_in
from engine.studies.design.study import Study, value_text
from engine.support.errors import InputError
from engine.support.files import DataFile, replacing
from engine.timeline.loading import locate, read_toml

_GENERATIONS_IF_ENDLESS = 1000
_USUAL_RECORD = {key: each.default for key, each in PLAIN_TABLES["record"].items()}


@dataclass(frozen=True)
class Draft:
    """The text of a study file, which may be invalid. Each change gives a new draft."""

    text: str
    folder: Path = Path()
    """The folder to which the draft's paths are relative."""
    name: str = field(default="", compare=False)
    """The study's file name, used when it has no title."""

    @classmethod
    def read(cls, source: str | os.PathLike[str]) -> "Draft":
        path = locate(source, "studies")
        read_toml(path)  # this refuses a file that is not text, and gives the reason
        text = DataFile.read(path).content.decode("utf-8-sig")
        return cls(text, path.absolute().parent, path.stem)

    @classmethod
    def around(cls, setup: Setup) -> "Draft":
        """Returns a study that compares a setup with the same on the other kind of population."""
        stop = setup.stop_rules
        document = {
            "format": FORMAT,
            "title": f"Study of {setup['problem.name']}",
            **{key: HEADING[key].default for key in ("seed", "runs")},
            "setup": {"stop": stop or {"generations": _GENERATIONS_IF_ENDLESS}},
        }
        draft = cls(tomli_w.dumps(document)).with_problem(setup)
        return draft.with_algorithm(setup).with_algorithm(counterpart(setup))

    @cached_property
    def document(self) -> Document:
        try:
            return tomllib.loads(self.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"Not valid TOML: {error}.") from None

    def study(self) -> Study:
        return study_of({"title": self.name, **self.document}, self.folder)

    def table(self, *path: str) -> Mapping[str, Any]:
        """Returns the table at that path, or an empty one if there is none."""
        table: Any = self.document
        for name in path:
            table = table.get(name) if isinstance(table, Mapping) else None
        return table if isinstance(table, Mapping) else {}

    def with_value(self, path: tuple[str, ...], value: Any) -> "Draft":
        """Returns a draft with that key set. A value of None removes the key."""
        document = table = copy.deepcopy(self.document)
        for name in path[:-1]:
            if not isinstance(table.setdefault(name, {}), dict):
                raise InputError(f"{name} must be a table of keys.")
            table = table[name]
        if value is None:
            table.pop(path[-1], None)
        else:
            table[path[-1]] = value
        return replace(self, text=tomli_w.dumps(document, multiline_strings=True))

    def with_problem(self, setup: Setup) -> "Draft":
        table = _plain(setup)["problem"]
        file = next((v for v in setup["problem"].values() if isinstance(v, DataFile)), None)
        return self._with_entry("problems", file.path.stem if file else table["name"], table, setup)

    def with_algorithm(self, setup: Setup) -> "Draft":
        """Add the nearest named algorithm, with the keys in which the setup departs from it."""
        plain, problem = _plain(setup), setup.problem
        label = algorithm = nearest(setup.document(), problem)
        unusual = departures(setup.document(), algorithm, problem, setup.all_optima)
        usual = tables_of(algorithm, problem, setup.all_optima)
        tables = {name: {key: plain[name][key] for key in keys} for name, keys in unusual.items()}
        if setup["record"] != _USUAL_RECORD:
            tables["record"] = plain["record"]
        if label in self.table("algorithms"):
            taken = dotted(self.table("algorithms", label))
            changes = [
                value_text(value) if key == "name" else f"{name} {key} {value_text(value)}"
                for name, table in tables.items()
                for key, value in table.items()
                if taken.get(f"{name}.{key}") != value
                and (key != "name" or value != usual[name]["name"])
            ]
            label = ", ".join([label, *changes[:1]])
        if self._sets_stages_for_all:  # shared stages would fill in whatever the entry leaves out
            tables |= {name: plain[name] for name in STAGE_TABLES}
        entry = {"algorithm": algorithm, **({"all_optima": True} if setup.all_optima else {})}
        return self._with_entry("algorithms", label, entry | tables, setup)

    @property
    def _sets_stages_for_all(self) -> bool:
        layers = [self.table("setup"), *(self.table("problems", p) for p in self.table("problems"))]
        names_stages = any(layer.keys() & {"base", *STAGE_TABLES} for layer in layers)
        return names_stages or self.document.get("format") == 1

    def renamed(self, kind: str, old: str, new: str) -> "Draft":
        entries = dict(self.table(kind))
        if not new.strip() or new in entries:
            raise InputError(f"Each of the {kind} needs a label of its own, and {new!r} is not.")
        if kind == "problems":
            # The old label served as the problem's name.
            entries[old] = {"name": old, **self.table(kind, old)}
        elif is_named_by_label(old, self.table(kind, old)) and self.document.get("format") != 1:
            entries[old] = {"algorithm": old, **self.table(kind, old)}
        draft = self.with_value((kind,), {new if k == old else k: v for k, v in entries.items()})
        keys = ("problem",) if kind == "problems" else ("algorithm", "algorithms", "relative_to")
        for name in {"figures", "claims"} & self.document.keys():
            mentions = _with_texts(self.document[name], keys, lambda it: new if it == old else it)
            draft = draft.with_value((name,), mentions)
        if kind == "problems" and (algorithms := self.table("algorithms")):
            mentions = _with_texts(algorithms, ("problems",), lambda it: new if it == old else it)
            draft = draft.with_value(("algorithms",), mentions)
        return draft

    def save(self, path: Path) -> "Draft":
        """Save the draft, with paths that suit its new folder.

        Comments stay unless a path changes.
        """
        folder = path.absolute().parent

        def moved(name: str) -> str:
            if name in resources.catalogue("presets"):
                return name
            return path_from(folder, Path(path_in(self.folder, name)))

        document = _with_texts(self.document, ("file", "path", "base"), moved)
        text = self.text if document == self.document else tomli_w.dumps(document)
        with replacing(path) as draft:
            draft.write_bytes(text.encode(errors="replace"))
        return Draft(text, folder, path.stem)

    def _with_entry(self, kind: str, label: str, table: Document, setup: Setup) -> "Draft":
        entries = self.table(kind)
        if same := next((name for name, other in entries.items() if other == table), None):
            raise InputError(
                f"The study has that already, as {same!r}. Change the setup in Simulate first."
            )
        labels = (label, *(f"{label} ({number})" for number in range(2, len(entries) + 3)))
        draft = self.with_value((kind, next(each for each in labels if each not in entries)), table)
        known = self.document.get("plugins", [])
        needs = [
            requirement
            for requirement in setup.document().get("plugins", ())
            if requirement not in known
        ]
        return draft.with_value(("plugins",), [*known, *needs]) if needs else draft


def _plain(setup: Setup) -> Document:
    return tomllib.loads(setup.toml())


def _with_texts(
    value: Any, keys: tuple[str, ...], change: Callable[[str], str], key: str = ""
) -> Any:
    """Returns a copy in which the text under each of those keys, at any depth, is changed."""
    if isinstance(value, Mapping):
        return {name: _with_texts(each, keys, change, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_texts(each, keys, change, key) for each in value]
    return change(value) if isinstance(value, str) and key.rpartition(".")[2] in keys else value
