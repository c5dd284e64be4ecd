"""A change to a setup changes only what it names."""

import numpy as np
import pytest

import engine
from engine.setups.documents import dotted
from engine.setups.objectives import operators_for
from engine.setups.variants import differing_keys
from engine.stages.roles import OPERATOR_ROLES
from tests.setups import SMALL_PROBLEMS

ONEMAX = {"seed": 1, "problem": {"name": "onemax"}}


def differing(first, second):
    old, new = dotted(first.tables), dotted(second.tables)
    return {key for key in old | new if old.get(key) != new.get(key)}


@pytest.mark.parametrize("problem", SMALL_PROBLEMS)
@pytest.mark.parametrize("role", OPERATOR_ROLES)
def test_naming_an_operator_changes_no_other_table(problem, role):
    document = {"seed": 1, "problem": problem}
    default = engine.load(document)
    for name in operators_for(role, default.problem):
        named = engine.load(document | {role: {"name": name}})
        assert named == engine.load(document, {f"{role}.name": name})
        assert named == default.changed({f"{role}.name": name})
        assert {key.partition(".")[0] for key in differing(default, named)} <= {role}
        assert (named == default) == (name == default[role]["name"])


@pytest.mark.parametrize("source", [ONEMAX, ONEMAX | {"format": 1}, "mga-knapsack", "sga-mz1"])
@pytest.mark.parametrize(
    "changes",
    [
        {"population.kind": "simple"},
        {"stop.generations": 7},
        {"stop.target": 3},
        {"stop.evaluations": None},
        {"crossover.name": "uniform"},
        {"crossover": {"probability": 0.5}},
        {"problem.name": "trap"},
        {"selection.name": "tournament", "population.size": 10},
    ],
)
def test_overrides_equal_later_changes(source, changes):
    assert engine.load(source, changes) == engine.load(source).changed(changes)


def test_a_table_of_overrides_keeps_the_operator_and_its_other_keys():
    preset = engine.load("sga-knapsack")
    changed = preset.changed({"mutation": {"probability": 0.02}, "population": {"size": 10}})
    assert differing(preset, changed) == {"mutation.probability", "population.size"}


def test_another_problem_brings_its_defaults_and_keeps_what_was_named():
    changed = engine.load(ONEMAX, {"population.size": 9}).changed({"problem.name": "sphere"})
    assert changed == engine.load(
        {"seed": 1, "problem": {"name": "sphere"}, "population": {"size": 9}}
    )


@pytest.mark.parametrize(
    ("steps", "rules"),
    [
        ([{"stop.target": 100}], {"evaluations": 100_000, "target": 100, "optimum": True}),
        ([{"stop.stagnation": 9}], {"evaluations": 100_000, "stagnation": 9, "optimum": True}),
        ([{"stop.generations": 5}], {"generations": 5}),
        ([{"stop.generations": 5, "stop.optimum": True}], {"generations": 5, "optimum": True}),
        (
            [{"stop.evaluations": 100_000}, {"stop.generations": 5}],
            {"generations": 5, "evaluations": 100_000},
        ),
        ([{"stop.generations": 5}, {"stop.generations": None}], {}),
        ([{"stop.evaluations": False}], {"optimum": True}),
        ([{"stop": {}}], {}),
    ],
)
def test_only_a_limit_replaces_the_default_stop_rules(steps, rules, tmp_path):
    setup = engine.load(ONEMAX)
    for changes in steps:
        setup = setup.changed(changes)
    assert setup.stop_rules == rules
    setup.save(tmp_path / "setup.toml")
    assert engine.load(tmp_path / "setup.toml") == setup


def test_format_1_keeps_its_meaning():
    tables = {"crossover": {"name": "mixed"}, "population": {"kind": "simple"}}
    setup = engine.load(ONEMAX | tables | {"format": 1, "stop": {"target": 5}})
    assert setup["crossover.probability"] == 0.75
    assert (setup["extinction.name"], setup["rescaling.name"]) == ("none", "none")
    assert (setup["evaluation.reuse"], setup.stop_rules) == ("untouched", {"target": 5})


@pytest.mark.parametrize("version", [1, 2])
def test_a_studys_layers_change_only_what_they_name_from_format_2(version):
    study = engine.load_study(
        {
            "format": version,
            "setup": {"stop": {"evaluations": 2000}},
            "problems": {"trap": {}},
            "algorithms": {
                "default": {},
                "same": {"mutation": {"name": "wave"}},
                "short": {"stop": {"generations": 1}},
            },
        }
    )
    default, same, short = (cell.setup for cell in study.cells)
    if version == 1:
        assert same["extinction.name"] == "none" and short.stop_rules == {"generations": 1}
    else:
        assert same == default and differing(default, short) == {"stop.generations"}


@pytest.mark.parametrize("first", [[[0.0, 1.5]], [0, 1.5], np.array([[0, 1.5]]), ["0 1.5"]])
def test_first_genotypes_may_be_numbers(first):
    problem = {"name": "formula", "expression": "x^2 + y^2"}
    setup = engine.load({"problem": problem, "population": {"first": first, "size": 1}})
    assert engine.Simulation(setup).summary["best_genotype"] == [0, 1.5]


@pytest.mark.parametrize("problem", SMALL_PROBLEMS)
def test_a_runs_best_genotype_can_start_another(problem):
    setup = engine.load({"problem": problem, "stop": {"generations": 3}})
    summary = engine.run(setup).summary
    again = setup.changed({"population.first": [summary["best_genotype"]], "population.size": 1})
    assert engine.Simulation(again).summary["best_fitness"] == summary["best_fitness"]


def test_only_keys_that_both_setups_have_can_differ():
    tables = {"seed": 1, "algorithm": "sga", "mutation": {"name": "gaussian"}}
    reals, mixed = (
        engine.load({**tables, "problem": {"name": n}}) for n in ("sphere", "mixed-bowl")
    )
    assert "bounds" in reals["mutation"] and "bounds" not in mixed["mutation"]
    assert all(reals[key] != mixed[key] for key in differing_keys(reals, mixed))
