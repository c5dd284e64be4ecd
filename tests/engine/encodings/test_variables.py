"""Named variables: what they accept, how they are written, and how a run treats them."""

import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import engine
from engine import Choice, InputError, Integer, Real, Variables
from engine.simulation.schema import Schema

SPACE = Variables(
    {"max depth": Integer(-3, 20)},
    rate=Real(1e-5, 1, log=True),
    kind=Choice("a b", None, Fraction, (64, 64), 1, "1", True, "it's", "*"),
)
GOOD = {"max depth": 3, "rate": 0.01, "kind": (64, 64)}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Choice(), "A Choice is empty"),
        (lambda: Choice([]), "A Choice is empty"),
        (lambda: Choice("a", "b", "a"), "'a' twice"),
        (lambda: Choice(range(10**12)), "up to 100,000 values"),
        (lambda: Integer(5, 1), r"Integer\(5, 1\): the lower bound is above"),
        (lambda: Integer(0.5, 3), "whole numbers"),
        (lambda: Real(0, 1, log=True), "log scale cannot reach 0"),
        (lambda: Real(0, math.inf), "must be numbers from"),
        (lambda: Real(math.nan, 1), "must be numbers from"),
        (lambda: Real("0", 1), "must be numbers from"),
        (lambda: Integer(0, 100, 5), "log must be True or False"),
        (lambda: Variables(), "Variables is empty"),
        (lambda: Variables(depth=(1, 20)), "'depth' must be an engine.Integer"),
        (lambda: Variables(Integer(1, 20)), "needs a name"),
    ],
)
def test_a_bad_space_is_refused_with_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_every_form_of_a_row_reads_back_exactly():
    for row in SPACE.random(100, np.random.default_rng(1)):
        values = SPACE.decode(row)
        assert (type(values["max depth"]), type(values["rate"])) == (int, float)
        assert any(values["kind"] is each for each in SPACE.kinds[2].values)
        plain = json.dumps(SPACE.plain(row))
        for form in (values, [*values.values()], SPACE.text(row), json.loads(plain)):
            assert SPACE.parse(form).tolist() == row.tolist()


@pytest.mark.parametrize(
    "text",
    [
        '"max depth"=3 rate=0.01 kind="(64, 64)"',
        "kind = (64,64), rate = 1e-2, 'max depth' = 3.0",
        "{'max depth': 3, 'rate': 0.01, 'kind': (64, 64)}",
        "3 0.01 (64, 64)",
        "[3, 0.01, (64, 64)]",
    ],
)
def test_a_genotype_is_typed_by_name_or_in_order(text):
    assert SPACE.decode(SPACE.parse(text)) == GOOD


@pytest.mark.parametrize(
    ("genotype", "cause"),
    [
        ("rate=0.1 kind=None", "no value for max depth"),
        ("rat=0.1", "Did you mean 'rate'"),
        ("rate=0.1 rate=0.2", "rate is given twice"),
        ("rate= kind=None", "rate has no value"),
        ("3 0.1", "2 values for max depth, rate and kind"),
        ("3 0.1 oak", "kind must be one of a b, None, Fraction"),
        (GOOD | {"max depth": 2.5}, "max depth must be a whole number from -3 to 20, not 2.5"),
        (GOOD | {"rate": 0}, "rate must be a number from 1e-05 to 1.0, not 0"),
        (7, "give a dict"),
    ],
)
def test_a_bad_genotype_is_refused_with_its_cause(genotype, cause):
    with pytest.raises(InputError, match=cause):
        SPACE.parse(genotype)


def test_a_batch_has_an_array_for_each_variable():
    space = Variables(n=Integer(1, 3), size=Choice(16, 32), kind=Choice(None, (1, 2)))
    batch = space.decode_batch(np.array([space.parse("1 32 None"), space.parse("3 16 (1, 2)")]))
    assert (batch["n"] * batch["size"]).tolist() == [32, 48]
    assert batch["kind"].tolist() == [None, (1, 2)]


def test_a_file_keeps_literals_and_the_labels_of_other_objects():
    copy = Variables.of_description(json.loads(json.dumps(SPACE.description())))
    assert copy == SPACE == pickle.loads(pickle.dumps(SPACE))
    assert copy.kinds[2].values[:4] == ("a b", None, "Fraction", (64, 64))
    assert SPACE.unsaved == ["kind"]


def test_a_schema_goes_by_name():
    rows = np.array([SPACE.parse(text) for text in ("3 0.1 None", "9 0.1 None", "3 0.1 True")])
    assert Schema.parse("kind=None 'max depth'=1..5", SPACE).matches(rows).tolist() == [1, 0, 0]


def test_newcomers_are_uniform_on_each_scale():
    setup = engine.load(
        {"seed": 1, "problem": {"name": "mixed-bowl"}},
        {"population": {"size": 4000, "initial": 4000}},
    )
    values = setup.problem.encoding.decode_batch(engine.Simulation(setup).snapshot().genes)
    decades = np.histogram(np.log10(values["rate"]), np.arange(-5, 1))[0]
    assert decades == pytest.approx([800] * 5, abs=100)
    assert np.bincount(values["size"])[1:] == pytest.approx([200] * 20, abs=55)


@pytest.mark.parametrize("algorithm", ["recommended", "sga", "mga", "me-ga"])
def test_every_algorithm_finds_the_right_bowl(algorithm):
    document = {"seed": 1, "algorithm": algorithm, "problem": {"name": "mixed-bowl"}}
    summary = engine.run(engine.load(document, {"stop.evaluations": 3000})).summary
    assert summary["best_fitness"] < 0.1
    assert summary["best_genotype"]["shape"] == "square"


def test_a_small_space_is_paid_for_once_and_ends_the_run(tmp_path):
    space = Variables(n=Integer(-4, 5), size=Integer(1, 8, log=True), kind=Choice(None, Fraction))
    calls = []

    def cost(settings):
        calls.append(tuple(settings.values()))
        return abs(settings["n"]) + settings["size"] + (settings["kind"] is None)

    engine.minimize(cost, space, evaluations=70, seed=1).save(tmp_path / "run.muga")
    result = engine.minimize(cost, space, evaluations=5000, resume=tmp_path / "run.muga")
    assert result.summary["stop_reason"] == "exhausted"
    assert result.summary["evaluations"] == len(set(calls)) == 160
    assert result.best == {"n": 0, "size": 1, "kind": Fraction}

    calls.clear()
    assert engine.minimize(cost, space, seed=2).summary["evaluations"] == len(calls) == 160


def test_the_first_population_is_small_and_grows():
    setup = engine.load({"seed": 1, "problem": {"name": "mixed-bowl"}}, {"stop.generations": 30})
    support = engine.run(setup).history["support"]
    assert (support[0], support[-1]) == (12, 48)


def _children(changes, first):
    """The children of one generation in which only the mutation changes anything."""
    space = Variables(n=Integer(0, 1000), rate=Real(1e-9, 1e3, log=True), kind=Choice(range(5)))
    seen = []
    settings = {"population": {"kind": "simple", "size": 1, "offspring": 600}, **changes}
    settings |= {"crossover.probability": 0, "evaluation.reuse": "untouched"}
    options = {"first": first, "generations": 1, "seed": 1, "settings": settings}
    engine.minimize(lambda genes: seen.append(genes) or 0, space, **options)
    return {name: np.array([each[name] for each in seen[1:]]) for name in space.names}


def test_mutation_respects_each_kind():
    gaussian = {"mutation": {"name": "gaussian", "probability": 1, "sigma": 1e-5}}
    children = _children(gaussian, {"n": 500, "rate": 1e-6, "kind": 0})
    assert set(children["n"]) == {499, 501}  # however small the step, a whole number moves
    assert np.log10(children["rate"]).std() == pytest.approx(12e-5, rel=0.1)
    assert np.bincount(children["kind"]) == pytest.approx([0, 150, 150, 150, 150], abs=35)


def test_the_default_beats_random_search_on_a_small_budget():
    def bests(changes):
        tables = {"problem": {"name": "mixed-bowl"}, "stop": {"evaluations": 100}}
        setups = (engine.load(tables, {"seed": seed, **changes}) for seed in range(30))
        return np.array([engine.run(each).summary["best_fitness"] for each in setups])

    assert np.median(bests({})) < 0.8 * np.median(bests({"breeding.name": "random-search"}))


def test_with_noise_there_are_as_many_children_as_parents():
    def loss(settings, rng):
        return settings["n"] + rng.normal()

    result = engine.minimize(loss, Variables(n=Integer(0, 99)), noisy=True, generations=1, seed=1)
    assert result.final.setup.offspring == result.final.setup["population.size"]
