import json

import pytest

import engine
from engine.setups.algorithms import algorithms_for
from tests.setups import SMALL_PROBLEMS

ONEMAX = {"seed": 1, "problem": {"name": "onemax"}}


@pytest.mark.parametrize(
    ("algorithm", "problem"),
    [
        (algorithm, problem)
        for problem in SMALL_PROBLEMS
        for algorithm in algorithms_for(engine.load({"problem": problem}).problem)
    ],
)
def test_each_algorithm_improves_on_each_encoding(algorithm, problem):
    tables = {"seed": 1, "algorithm": algorithm, "problem": problem, "stop": {"evaluations": 5000}}
    result = engine.run(engine.load(tables))
    gain = result.final.problem.sign * (result.summary["best_fitness"] - result.history["mean"][0])
    assert result.summary["algorithm"] == algorithm and gain > 0


def test_the_named_algorithms_have_no_extras():
    sga, mga, me_ga = (engine.load(ONEMAX, {"algorithm": n}) for n in ("sga", "mga", "me-ga"))
    assert [each["population.kind"] for each in (sga, mga, me_ga)] == [
        "simple",
        "multiset",
        "simple",
    ]
    assert [each["extinction.name"] for each in (sga, mga, me_ga)] == ["none", "none", "stagnation"]
    assert mga == sga.changed({"population.kind": "multiset", "rescaling.name": "fixed"})
    tour = engine.load({"algorithm": "sga", "problem": {"name": "tsp"}})
    assert (tour["local_search.name"], tour["evaluation.reuse"]) == ("none", "untouched")


def test_another_algorithm_keeps_what_the_user_changed(tmp_path):
    assert engine.load("mga-knapsack", {"algorithm": "sga"}) == engine.load("sga-knapsack")
    mine = engine.load(ONEMAX, {"population.size": 48, "selection.name": "rank"})
    changed = mine.changed({"algorithm": "sga"})
    assert (changed["population.size"], changed["selection.name"]) == (48, "rank")
    assert changed["crossover.name"] == "n-point"
    engine.load(ONEMAX, {"selection.name": "rank"}).save(tmp_path / "whole.toml")
    expected = engine.load(ONEMAX, {"algorithm": "me-ga", "selection.name": "rank"})
    assert engine.load(tmp_path / "whole.toml", {"algorithm": "me-ga"}) == expected


def test_the_settings_of_an_algorithms_own_operator_do_not_bring_it_into_another():
    assert engine.load("swarm-ring", {"algorithm": "de"})["breeding.strategy"] == "rand-1"
    assert engine.load("success-history", {"algorithm": "shade"})["breeding.horizon"] == 60_000
    cooled = engine.load("cooling-tour", {"replacement.cooling": 0.9})
    assert cooled.changed({"algorithm": "hill-climbing"})["replacement.name"] == "one-to-one"


def test_a_setup_of_format_1_is_named_after_the_nearest_algorithm():
    old = engine.load("sga-knapsack").document() | {"format": 1}
    del old["algorithm"]
    assert engine.load(old)["algorithm"] == "sga"
    assert engine.load(old, {"algorithm": "mga"}) == engine.load("mga-knapsack")


def test_a_studys_label_alone_names_an_algorithm():
    algorithms = {"sga": {}, "mine": {"algorithm": "me-ga"}, "plain": {}}
    study = engine.load_study({"problems": {"onemax": {}}, "algorithms": algorithms})
    assert [cell.setup["algorithm"] for cell in study.cells] == ["sga", "me-ga", "recommended"]


def test_the_command_says_what_it_ran(muga):
    short = "--set", "stop.generations=1"
    assert json.loads(muga("run", "sga-mz1", *short, "--json")[1])["algorithm"] == "sga"
    line = muga("run", "sga-mz1", *short, "--set", "breeding.name=random-search")[1].splitlines()[0]
    assert line.endswith("simple population of 128, random-search breeding, tournament replacement")
    assert "sga with changes to breeding" in line


def test_an_unknown_algorithm_is_refused():
    with pytest.raises(engine.InputError, match="one of recommended, sga, mga, me-ga"):
        engine.load(ONEMAX, {"algorithm": "ga"})
