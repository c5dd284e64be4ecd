"""Applies a form's change to a setup, and describes what else had to change."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.core.encoding import Encoding
from engine.setups.algorithms import departures
from engine.setups.documents import dotted
from engine.setups.setup import Setup
from engine.setups.variants import differing_keys
from engine.simulation.state import Rows
from engine.stages.roles import OPERATOR_ROLES
from engine.support.errors import InputError
from engine.support.wording import count, listing
from muga_gui.session.setup_text import changes_in_words, setting_text

# A new problem may refuse these keys, or any key of a stage. Clearing one lets its default apply.
_MAY_NOT_FIT = ("stop.target", "population.radius", "algorithm", "all_optima")


def needs_restart(changes: Mapping[str, Any]) -> bool:
    """Return whether the changes start another run, rather than edit this one."""
    return changes_problem(changes) or any(
        key.startswith(("seed", "population.first")) for key in changes
    )


def changes_problem(changes: Mapping[str, Any]) -> bool:
    return any(key.startswith("problem") for key in changes)


def starting_from(setup: Setup, rows: Rows | None) -> Setup:
    """Return the setup with these rows as its first population, if there are any."""
    if rows is None:
        return setup
    first: list[str] = []
    for genes, copies in zip(rows.genes, rows.copies.tolist(), strict=True):
        first += [setup.problem.encoding.text(genes)] * copies
    return setup.changed({"population.first": first})


def adapted(setup: Setup, changes: Mapping[str, Any]) -> tuple[Setup, str]:
    """Return the changed setup, and sentences about whatever else had to change with it."""
    if changes_problem(changes):
        return _with_problem(setup, changes)
    new, said = setup, []
    if (radius := setup["population.radius"]) and changes.keys() & {"algorithm", "population.kind"}:
        without_radius = setup.changed({"population.radius": 0})
        if without_radius.changed(changes)["population.kind"] == "simple":
            new = without_radius
            said = [f"A simple population has no radius, so the radius went from {radius:g} to 0."]
    try:
        new = new.changed(changes)
    except InputError as error:
        # Sharing and clearing are refused where nothing selects, so they give way to the change.
        if error.key != "selection.name" or not changes.keys() & {"algorithm", "breeding.name"}:
            raise
        other = {"selection": None} if "algorithm" in changes else {"selection.name": "tournament"}
        new = new.changed({**other, **changes})
        said.append(f"With no selection stage, {setup['selection.name']} was switched off.")
    if new.algorithm != setup.algorithm:
        said = [*_algorithm_sentences(setup, new), *said]
    elif new.all_optima != setup.all_optima:
        keys = [key for key in differing_keys(setup, new) if key != "all_optima"]
        if keys:
            aim = setting_text(new, "all_optima")
            said.append(f"Searching for {aim} changed {changes_in_words(setup, new, keys)}.")
    if new.choices and new.choices.optional != setup.choices.optional:
        said.append("The setup's choices of draws are now used only where they still fit.")
    return new, " ".join(said)


def _algorithm_sentences(old: Setup, new: Setup) -> list[str]:
    keys = [key for key in differing_keys(old, new) if key != "algorithm"]
    changed = changes_in_words(old, new, keys) if keys else "nothing"
    said = [f"Choosing {setting_text(new, 'algorithm')} changed {changed}."]
    if kept := departures(new.tables, new.algorithm, new.problem, new.all_optima):
        tables = listing(table.replace("_", " ") for table in kept)
        said.append(f"The setup keeps its own settings for {tables}.")
    return said


def _with_problem(old: Setup, changes: Mapping[str, Any]) -> tuple[Setup, str]:
    asked = dotted(changes)
    cleared: dict[str, None] = {"population.first": None}
    if "problem" in changes:  # A whole table describes the problem completely.
        cleared["problem"] = None
    if asked.get("problem.name", old["problem.name"]) != old["problem.name"]:
        cleared["stop.target"] = None  # The target is a value of another fitness function.
        cleared["choices"] = None
    new = _dropping_misfits(old, asked, cleared)
    said = []
    if forced := [key for key in differing_keys(old, new) if not _is_about(key, asked)]:
        said.append(
            f"To suit the problem, more had to change: {changes_in_words(old, new, forced)}."
        )
    if old["stop.target"] is not None and new["stop.target"] is None:
        said.append(f"The target of {old['stop.target']:g} does not suit it, and was removed.")
    if old.choices and not new.choices:
        said.append("The choices of draws were made for the old problem, and were removed.")
    given = () if "population.first" in asked else old["population.first"] or ()
    kept = _fitting(given, old.problem.encoding, new.problem.encoding)
    if len(kept) < len(given):
        lost, of = len(given) - len(kept), count(len(given), "genotype")
        said.append(f"The first population lost {lost:,} of its {of}, for not fitting the problem.")
    return new.changed({"population.first": kept}) if kept else new, " ".join(said)


def _dropping_misfits(setup: Setup, asked: Mapping[str, Any], cleared: dict[str, None]) -> Setup:
    while True:
        try:
            return setup.changed({**cleared, **asked})
        except InputError as error:
            key = error.key or ""
            misfit = key if key in _MAY_NOT_FIT else key.partition(".")[0]
            if misfit not in (*_MAY_NOT_FIT, *OPERATOR_ROLES) or misfit in cleared:
                raise
            cleared = {**cleared, misfit: None}


def _is_about(key: str, asked: Mapping[str, Any]) -> bool:
    return key.startswith(("problem", "population.first", *asked))


def _fitting(genotypes: Sequence[str], old: Encoding, new: Encoding) -> list[str]:
    def fits(genotype: str) -> bool:
        try:
            new.parse(genotype)
        except InputError:
            return False
        return True

    return list(filter(fits, genotypes)) if old.name == new.name else []
