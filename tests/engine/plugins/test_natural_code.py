"""Ways in which people naturally write plug-ins, and the mistakes that they naturally make."""

import numpy as np
import pytest

import engine
from tests.plugin_setups import setup_with

HEADING = "import functools\nfrom fractions import Fraction\n"


def final_state(plugin, text, encoding="bits", **tables):
    plugin(HEADING + text)
    return engine.run(setup_with(encoding, **tables)).final.state


def problem(body, options=""):
    return f"@engine.problem(engine.Bits(30), {options})\ndef f(genes):\n    return {body}"


@pytest.mark.parametrize(
    "text",
    [
        problem("np.array([genes.sum()])"),
        problem("(genes.sum(),)"),
        problem("[[int(genes.sum())]]"),
        problem("np.float32(genes.sum())"),
        problem("Fraction(int(genes.sum()))"),
        problem("(genes.sum(),)", "compiled=True"),
        problem("np.array([genes.sum()])", "compiled=True"),
        problem("genes.sum(axis=1, keepdims=True)", "batch=True"),
        problem("[(row.sum(),) for row in genes]", "batch=True"),
        problem("genes.sum(axis=1).astype(object)", "batch=True"),
        "def f(genes, weights): return genes @ weights\n"
        "engine.problem(engine.Bits(30))(functools.partial(f, weights=np.ones(30)))",
        "def f(scale, x): return scale * x.sum()\n"
        "engine.problem(engine.Bits(30))(functools.partial(f, 1))",
        "class Model:\n    def f(self, x): return x.sum()\n"
        "engine.problem(engine.Bits(30))(Model().f)",
        "class f:\n    def __call__(self, x): return x.sum()\nengine.problem(engine.Bits(30))(f())",
    ],
)
def test_a_fitness_may_take_any_natural_form(plugin, text):
    expected = final_state(plugin, problem("genes.sum()"), problem="f")
    assert final_state(plugin, text, problem="f") == expected


@pytest.mark.parametrize(
    ("arguments", "child"),
    [
        ("genes, rng", "[1 - gene for gene in genes]"),
        ("genes, rng", "genes == 0"),
        ("genes, rng", "1.0 - genes"),
        ("genes, rng", "(1 - genes,)"),
        ("genes, rng", "(1 - genes).astype(object)"),
        ("rng, genes", "1 - genes"),
        ("rng, x", "1 - x"),
    ],
)
def test_a_mutation_may_take_any_natural_form(plugin, arguments, child):
    text = "@engine.mutation(engine.Bits)\ndef f({}): return {}"
    expected = final_state(plugin, text.format("genes", "1 - genes"), mutation="f")
    assert final_state(plugin, text.format(arguments, child), mutation="f") == expected


@pytest.mark.parametrize(
    ("role", "arguments", "plain", "natural"),
    [
        ("rescaling", "copies", "np.minimum(copies, 2)", "np.minimum(copies, 2, out=copies)"),
        ("replacement", "is_child", "np.flatnonzero(is_child)", "np.where(is_child)"),
        ("extinction", "generation", "generation == 3", "np.array([generation]) == 3"),
    ],
)
def test_other_roles_may_take_natural_forms(plugin, role, arguments, plain, natural):
    text = f"@engine.{role}\ndef f({arguments}): return "
    expected = final_state(plugin, text + plain, **{role: "f"})
    assert final_state(plugin, text + natural, **{role: "f"}) == expected


@pytest.mark.parametrize(
    "child", ["np.nextafter(lower, -9)", "np.nextafter(np.float32(lower), -9)"]
)
def test_an_overshoot_by_rounding_is_clipped(plugin, child):
    plugin(f"@engine.crossover(engine.Reals)\ndef f(a, b, lower): return {child}, {child}")
    setup = setup_with(
        "reals",
        problem={"name": "formula", "expression": "x1 + x2", "lower": [-5.12], "upper": [5.12]},
        crossover={"name": "f", "probability": 1},
    )
    assert np.array_equal(engine.run(setup).summary["best_genotype"], [-5.12, -5.12])


@pytest.mark.parametrize(
    ("role", "arguments", "result", "cause"),
    [
        ("problem", "genes, data", "0", "The parameter 'data' of f needs a default"),
        ("problem", "x, y", "x + y", "one array, of all genes"),
        ("problem", "genes", "None", "Is a return statement missing?"),
        ("problem", "genes", "genes**2", "4 numbers instead of one number"),
        ("problem", "genes", "10**400", "too large"),
        ("mutation", "genes, rate", "genes * (0.5 < rate)", "'rate' has no default"),
        ("mutation", "genes, rng", "rng.randint(3)", "rng has integers"),
        ("mutation", "genes, lower", "lower - 1e-9", "is -5.120000001, outside -5.12 to 5.12"),
        ("crossover", "a, b", "a", "one child instead of two"),
        ("crossover", "a, b", "a[:3] + b[2:], b", "np.concatenate joins them"),
        ("selection", "fitness", "fitness.argmax()", "one number instead of an array of 12"),
        ("mutation", "genes, rng", "rng.shuffle(genes)", "works in place"),
        ("selection", "pop, k", "[0] * len(k) * 2", "'k' receives copies"),
        ("selection", "fitness, rng", "rng.choice(12, 12, p=fitness)", "arrives negated"),
        ("extinction", "fitness", "None", "Is a return statement missing?"),
    ],
)
def test_a_mistake_is_told_by_its_cause(plugin, role, arguments, result, cause):
    encoding = "engine.Reals(4)" if role == "problem" else "engine.Reals"
    text = f"@engine.{role}({encoding})\ndef f({arguments}): return {result}"
    with pytest.raises((engine.InputError, engine.PluginError)) as caught:
        final_state(plugin, text, "reals", **{role: "f"})
    assert cause in str(caught.value)
