import math
import pickle
import re
import threading
from contextvars import copy_context
from functools import partial

import numpy as np
import pytest

import engine
from engine.core.canvas import Canvas
from engine.plugins.descriptions import PENDING, never_wait
from engine.plugins.errors import PluginError
from engine.plugins.problem_decorator import problem_plugin
from engine.setups.setup import Setup
from engine.support.errors import InputError


def setup_of(function, space=None, changes=None, goal="min", **keywords):
    plugin = problem_plugin(function, space or engine.Reals(2, -1, 1), goal, **keywords)
    document = {"seed": 1, "problem": {"name": plugin.name}, "stop": {"generations": 3}}
    return Setup.of(document, held={plugin.key: plugin}, layers=[changes or {}])


class Model:
    def __call__(self, genes):
        return genes.sum()

    def loss(self, genes):
        return genes.sum()


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.sum(),
        partial(lambda k, x: k * x.sum(), 1),
        Model(),
        Model().loss,
        sum,
        math.fsum,
        np.sum,
        np.add.reduce,
    ],
)
def test_any_callable_is_a_problem(function):
    setup = setup_of(function)
    summary = engine.run(setup).summary
    assert summary["best_fitness"] == sum(summary["best_genotype"])
    assert (
        engine.run(pickle.loads(pickle.dumps(setup))).summary["best_genotype"]
        == summary["best_genotype"]
    )


def test_describe_and_draw_get_the_genes_and_the_parameters_that_they_name():
    def area(genes, unit="m", scale=2.0):
        return genes.prod()

    def draw(genes, canvas, scale):
        canvas.points(*(scale * genes))

    setup = setup_of(
        area,
        changes={"problem.unit": "cm"},
        describe=lambda genes, unit: f"{genes[0]} {unit}\nwide",
        draw=draw,
    )
    result, canvas = engine.run(setup), Canvas()
    best, words = result.summary["best_genotype"], result.final.best_genes
    assert result.summary["best_phenotype"] == f"{best[0]} cm\nwide"
    assert setup.problem.phenotype(words) == f"{best[0]} cm wide"
    setup.problem.draw(words, canvas)
    assert canvas.shapes[0].points.tolist() == [[2 * best[0], 2 * best[1]]]


@pytest.mark.parametrize(
    ("describe", "cause"),
    [(lambda genes: genes[5], "IndexError.*line"), (lambda genes: None, "return statement")],
)
def test_a_failing_describe_shows_its_cause_and_the_run_is_kept(describe, cause):
    summary = engine.run(setup_of(sum, describe=describe)).summary
    assert summary["generations"] == 3
    assert re.search(f"describe function.*{cause}", summary["best_phenotype"])


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda genes, canvas: canvas.line([1, 2], [1, 2, 3]), "as many of each"),
        (lambda genes, canvas: canvas.points(0, 0, "reddish"), "not a colour"),
        (lambda genes, canvas: [genes], "returned a list and drew nothing"),
    ],
)
def test_a_failing_draw_names_its_cause(draw, cause):
    with pytest.raises(PluginError, match=f"draw function.*{cause}"):
        setup_of(sum, draw=draw).problem.draw(np.zeros(2, np.int64), Canvas())


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"draw": lambda genes: None}, r"draw must be a function that takes \(genes, canvas\)"),
        ({"describe": "a beam"}, "describe must be a function"),
        ({"describe": lambda genes, unit: ""}, "missing a required argument: 'unit'"),
    ],
)
def test_a_wrong_signature_is_refused_at_once(keywords, cause):
    with pytest.raises(InputError, match=cause):
        setup_of(sum, **keywords)


def test_an_impatient_thread_is_told_when_a_slow_description_is_ready():
    released, ready = threading.Event(), threading.Event()
    problem = setup_of(sum, describe=lambda genes: released.wait(30) and "done").problem
    window, words = copy_context(), np.zeros(2, np.int64)
    window.run(never_wait, ready.set)
    assert window.run(problem.phenotype, words) == PENDING
    released.set()
    assert ready.wait(30)
    assert window.run(problem.phenotype, words) == "done"
