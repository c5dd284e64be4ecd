"""The kernels' own elementary functions agree with the system's, and never call it."""

import math

import numpy as np
import pytest

from engine.compiler import codegen, elementary
from engine.compiler.kernels import call, kernel
from engine.compiler.native import hook_of
from engine.core.run import Run

RNG = np.random.default_rng(1)
SIGNS = RNG.choice([-1, 1], 20_000)
SPECIAL = [0.0, -0.0, 1, -1, 0.5, 2, -2, 3, -3, -0.5, 7, 1e-310, 1e308, np.inf, -np.inf, np.nan]


def spread(low, high):
    """Numbers of both signs whose sizes are spread evenly over those powers of ten."""
    return SIGNS * 10 ** RNG.uniform(low, high, len(SIGNS))


@kernel
def of_each(run, function, xs, results):
    for place in range(len(xs)):
        results[place] = function(xs[place])


@kernel
def of_each_pair(run, function, xs, ys, results):
    for place in range(len(xs)):
        results[place] = function(xs[place], ys[place])


def assert_agrees(name, *arguments, units=4):
    arguments = [np.array(each, float) for each in arguments]
    ours, applying = np.zeros(len(arguments[0])), (of_each, of_each_pair)[len(arguments) - 1]
    call(hook_of(applying, elementary.IN_PLACE_OF[name], *arguments, ours), Run())
    with np.errstate(all="ignore"):
        theirs = getattr(np, name)(*arguments)
        close = np.abs(ours - theirs) <= units * np.spacing(np.abs(theirs))
    wrong = ~(close | (ours == theirs) | (np.isnan(ours) & np.isnan(theirs)))
    assert not wrong.any(), [each[wrong][:3] for each in (*arguments, ours, theirs)]
    return ours


@pytest.mark.parametrize(
    "name",
    "exp expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh".split(),  # noqa: SIM905
)
def test_a_function_is_right_to_a_few_units_in_the_last_place(name):
    sizes = spread(-1, 1), spread(-20, 3), spread(3, 308), spread(-320, -300), 1 + spread(-16, -1)
    assert_agrees(name, np.concatenate((*sizes, SPECIAL, np.arange(1000) * np.pi / 2)))


@pytest.mark.parametrize("name", ["power", "arctan2"])
def test_so_is_a_function_of_two_numbers(name):
    firsts, seconds = (each.ravel() for each in np.meshgrid(SPECIAL, SPECIAL))
    xs = np.concatenate((firsts, spread(-3, 3), spread(-3, 3), 1 + spread(-9, -2)))
    ys = np.concatenate((seconds, spread(-3, 2), np.round(spread(0, 2)), spread(2, 4)))
    assert_agrees(name, xs, ys)


def test_results_that_are_whole_numbers_are_exact():
    assert assert_agrees("log10", [10**n for n in range(23)]).tolist() == list(range(23))
    assert assert_agrees("log2", [2**n for n in range(999)]).tolist() == list(range(999))
    powers = assert_agrees("power", [2, 10, 4, -3, 81], [1022, 15, 0.5, 7, 0.25])
    assert powers.tolist() == [2**1022, 10**15, 2, -2187, 3]


def test_the_compiler_puts_them_in_the_place_of_the_systems():
    @kernel
    def mixed(x: float) -> float:
        return math.exp(x) + np.sin(x) + math.log1p(x) + np.power(x, x) + np.arctan2(x, 2)

    @kernel
    def operator(x: float) -> float:
        return x**x

    number = codegen.Kind("float")
    assert codegen.entry_code(mixed, [number], number)[1]
    with pytest.raises(TypeError, match="calls the system's pow"):
        codegen.entry_code(operator, [number], number)
