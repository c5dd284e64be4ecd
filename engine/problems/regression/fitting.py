"""The local search that fits a formula's constants and exponents to the data."""

import math
from enum import IntEnum, auto
from typing import Annotated

import numpy as np

from engine.compiler import elementary
from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints, Struct
from engine.compiler.words import copy_words, rarely
from engine.core.declarations import Prepared
from engine.core.details import Detail
from engine.core.draws import Draw, fraction, happens, pick
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.problem import Problem
from engine.core.run import Run
from engine.encodings.trees.growing import Primitives
from engine.encodings.trees.nodes import depth_of, end_of, size_of, splice
from engine.problems.instances import each_of
from engine.problems.regression.assembling import write_product, write_sum
from engine.problems.regression.draft import Draft, tidy
from engine.problems.regression.encoding import DIVIDE, MULTIPLY, Formulas
from engine.problems.regression.evaluating import Data, Predictor
from engine.problems.regression.gauss_newton import Fit, fit_parts
from engine.problems.regression.parts import MAX_SLOTS, Parts, split, widen
from engine.problems.regression.weighing import Weights, weigh
from engine.stages.decorators import local_search
from engine.stages.improving import note_changes

MAX_ROWS = 1024
"""Constants are fitted on no more rows than this. The error is that of all rows."""
MAX_VARIABLES = 12
"""Only this many of the variables have their exponents fitted."""
_LEEWAYS = 1.5, 100.0
_WIDEST_ANGLE = 20.0
_LARGEST_EXPONENT = 12.0
_TINY_SPREAD = 1e-5
_GAIN = 0.7  # new terms are sought again if the last ones left this share of the error
_ERROR_FOR_A_CUT = 2.0
_ALMOST_EXACT = 1e-10  # as a share of the target's square
_ROUNDING = 1e-24  # likewise


class Way(IntEnum):
    """How a tree is fitted first. A plain fit always follows."""

    PLAIN = 0
    PRODUCT = auto()
    PRODUCT_WITH_SLOTS = auto()
    SUM_WITH_SLOTS = auto()
    # These two add each term times, or over, each variable, for as long as the fit improves.
    MULTIPLIED = auto()
    DIVIDED = auto()


_SHARES = {
    Way.PLAIN: 2, Way.PRODUCT: 3, Way.PRODUCT_WITH_SLOTS: 6, Way.SUM_WITH_SLOTS: 6,
    Way.MULTIPLIED: 2, Way.DIVIDED: 1,
}  # fmt: skip
_WAYS = np.repeat([*_SHARES], [*_SHARES.values()]).astype(np.int64)


class Fitter(Struct):
    fit: Fit
    draft: Draft
    coefficients: Floats
    uncut: Ints
    can_fit: bool
    can_raise: bool  # whether the functions allow a product of powers

    def __init__(self, problem: Problem) -> None:
        super().__init__()
        encoding, (whole,) = problem.encoding, problem.data
        assert isinstance(encoding, Formulas)
        has, rows, length = encoding.symbols.keys(), min(whole.rows, MAX_ROWS), encoding.length
        self.can_fit = encoding.can_be_fitted
        self.can_raise = has >= {"/", "**"}
        variables = min(len(whole.inputs), MAX_VARIABLES) * self.can_raise
        inputs = np.vstack((whole.inputs[:, :rows], np.ones((MAX_SLOTS, rows))))
        predictor = Predictor(8 * length + 100, rows)
        predictor.data = data = Data(inputs, whole.target[:rows])
        ratios = abs(data.inputs[:variables]) / data.magnitudes[:variables, np.newaxis]
        logarithms = each_of(elementary.log, np.where(ratios > 0, ratios, 1.0).ravel())
        draft = Draft(predictor.nodes, "sqrt" in has)
        parts = Parts(Weights(predictor, length, variables, "-" in has), draft, len(whole.inputs))
        self.fit = Fit(parts, logarithms.reshape(ratios.shape))
        self.draft = Draft(np.zeros(length, np.int64), "sqrt" in has)
        self.uncut = np.zeros(length, np.int64)
        self.coefficients = np.zeros_like(self.fit.signs)


@local_search(Formulas)
def least_squares(
    run: Run,
    population: Population,
    row: int,
    scales: Primitives,
    fitter: Annotated[Fitter, Prepared(Fitter, from_problem=True)],
    steps: Annotated[int, Param("The most Gauss-Newton steps of one fit.", 0, 1000)] = 12,
    penalty: Annotated[
        float, Param("How much a term must lower the error by, for each of its nodes.", 0, 1000)
    ] = 2.0,
) -> bool:
    """Fit the formula's constants to the data, and drop the terms that do not help.

    Each term gets its best coefficient, and constants inside functions are improved by the
    Gauss-Newton method. Before that, a first fit of a random kind may change the exponents of
    the variables, or add terms. Every pass over the data counts as an evaluation.
    """
    if not fitter.can_fit or _twin_of(run, population, row) >= 0:
        return False
    run.trace.detail(Detail.SUBJECT, row)
    fit, weights, genes = fitter.fit, fitter.fit.parts.weights, population.genes[row]
    way = Way.PLAIN.value
    if fitter.can_raise:
        way = _WAYS[pick(run, Draw.MOVE, len(_WAYS))]
    weights.leeway = _LEEWAYS[0] if happens(run, Draw.COIN, 0.5) else _LEEWAYS[1]
    lot = 2 * fraction(run, Draw.FRACTION) - 1
    weights.argument = math.copysign(1 + _WIDEST_ANGLE * lot * lot * lot * lot, lot)
    error, cut = math.inf, -1
    while not run.fault:  # Every fit is made here, so that its code is compiled only once.
        found = _refit(fitter, run, genes, scales, way, steps, penalty)
        weights.leeway = math.inf
        if way != Way.PLAIN:
            goes_on = way >= Way.MULTIPLIED and _ROUNDING * fit.square < found < _GAIN * error
            way, error = way if goes_on else Way.PLAIN.value, found
            continue
        is_best = found < -run.best_score * weights.predictor.data.rows < math.inf
        if cut < 0 and not (is_best and found < _ALMOST_EXACT * fit.square):
            break
        # An almost exact fit may end the search, so first see which of its nodes it can spare.
        if _keeps_cut(fitter, run, genes, cut, found, error):
            error, cut = found, -1
        cut += 1
        if cut >= size_of(genes):
            break
        _cut(fitter, run, genes, cut)
    twin = _twin_of(run, population, row)
    if twin >= 0:
        population.copy_evaluation(row, run.population, twin)
    run.score_of(population, row)
    return True


@kernel
def _cut(fitter: Fitter, run: Run, genes: Ints, position: int) -> None:
    """Put a node in its parent's place. The root has none, and is just fitted once more."""
    before, parent = fitter.uncut, position - 1
    copy_words(before, genes)
    if position > 0:
        while end_of(before, parent) <= position:
            parent -= 1
        piece = before[position : end_of(before, position)]
        splice(genes, size_of(genes), parent, end_of(before, parent), piece)
        if rarely(run.trace.on):
            note_changes(run, before, genes)
            run.trace.detail(Detail.CUT_TRIED, parent, position)


@kernel
def _keeps_cut(fitter: Fitter, run: Run, genes: Ints, cut: int, found: float, error: float) -> bool:
    """Keep a cut if the tree is now smaller and about as exact, and otherwise undo it."""
    is_as_exact = found <= _ERROR_FOR_A_CUT * error + _ROUNDING * fitter.fit.square
    if cut < 0 or (is_as_exact and size_of(genes) < size_of(fitter.uncut)):
        return True
    if rarely(run.trace.on):
        note_changes(run, genes, fitter.uncut)
        run.trace.detail(Detail.CUT_UNDONE)
    copy_words(genes, fitter.uncut)
    return False


@kernel
def _twin_of(run: Run, population: Population, row: int) -> int:
    """The parent whose fitness a row may take, or -1."""
    parents = run.population
    return parents.find(population, row) if run.reusing_parents and parents.merging else -1


@kernel
def _refit(
    fitter: Fitter, run: Run, genes: Ints, primitives: Primitives, way: int,
    steps: int, penalty: float,
) -> float:  # fmt: skip
    """Take the tree apart, fit it and put it together again. Returns the sum of squared errors."""
    fit, parts, draft = fitter.fit, fitter.fit.parts, fitter.draft
    as_product = Way.PRODUCT <= way <= Way.PRODUCT_WITH_SLOTS
    with_slots = Way.PRODUCT_WITH_SLOTS <= way <= Way.SUM_WITH_SLOTS
    fit.in_logs, fit.passes = as_product, 0
    weigh(parts.weights, run, genes, size_of(genes))
    if not split(parts, as_product, with_slots):
        return math.inf
    if way >= Way.MULTIPLIED:
        # With nearly as many terms as rows, any formula would fit.
        most = int(0.6 * parts.weights.predictor.data.rows)
        widen(parts, MULTIPLY if way == Way.MULTIPLIED else DIVIDE, most)
    error = fit_parts(fit, run, steps)
    spread = math.sqrt(error / (fit.linear.rows if as_product else fit.square))
    _round_slots(fit, spread)
    if as_product:
        kept = _round_exponents(fit, error, spread, fitter.coefficients)
        write_product(draft, parts, fit.slots, fitter.coefficients, fit.signs)
    else:
        kept = _prune(fit, error, penalty)
        write_sum(draft, parts, fit.slots, fit.linear.coefficients)
    is_used = _adopt(fitter, genes, run, primitives)
    detail, inner = Detail.FITTED_PRODUCT if as_product else Detail.FITTED_SUM, parts.constant_count
    run.trace.detail(detail, parts.count, kept, inner, parts.slot_count, fit.passes, is_used, way)
    run.spend(fit.passes)
    return error if is_used else math.inf


@kernel
def _adopt(fitter: Fitter, genes: Ints, run: Run, primitives: Primitives) -> bool:
    """The draft takes the tree's place, if it is within the limits."""
    nodes, size, before = fitter.draft.nodes, fitter.draft.size, run.scratch[3, : len(genes)]
    if size > len(genes) or depth_of(nodes, 0, size, run.scratch[0]) > primitives.depth:
        return False
    for place in range(len(genes)):
        before[place], genes[place] = genes[place], nodes[place] if place < size else 0
    if rarely(run.trace.on):
        note_changes(run, before, genes)
    return True


@kernel
def _prune(fit: Fit, error: float, penalty: float) -> int:
    """Drop the least useful term while it is not worth its nodes. Returns how many are left.

    This is an information criterion: the more rows, the smaller the gain that can be trusted.
    """
    parts, linear = fit.parts, fit.linear
    rows, floor = parts.weights.predictor.data.rows, _ROUNDING * fit.square
    while True:
        weakest, least, kept = -1, 0.0, 0
        for part in range(parts.count):
            if linear.coefficients[part] != 0:
                nodes = parts.starts[part + 1] - parts.starts[part] + (3 if part else 1)
                gain = math.log1p(linear.loss_without(part, parts.count) / (error + floor))
                worth, kept = rows * gain / nodes, kept + 1
                if weakest < 0 or worth < least:
                    weakest, least = part, worth
        if kept <= 1 or not least < penalty:
            return kept
        linear.columns[weakest, :] = 0.0
        error = linear.solve(parts.count)


@kernel
def _round(exponent: float, spread: float, may_be_negative: bool) -> float:
    """Laws mostly have whole or half exponents, and a negative base needs a whole one.

    Any other is kept only if the fit's relative error, `spread`, is tiny. Otherwise formulas with
    odd exponents, which come near to anything, would crowd out the law itself.
    """
    unit = 1.0 if may_be_negative else 0.5
    exponent = max(-_LARGEST_EXPONENT, min(exponent, _LARGEST_EXPONENT))
    nearest = unit * math.floor(exponent / unit + 0.5)
    is_odd = spread < _TINY_SPREAD and not may_be_negative and abs(exponent - nearest) > 0.005
    return tidy(exponent) if is_odd else nearest


@kernel
def _round_slots(fit: Fit, spread: float) -> None:
    data = fit.parts.weights.predictor.data
    for slot in range(fit.parts.slot_count):
        for variable in range(fit.slots.shape[1]):
            exponent, is_signed = fit.slots[slot, variable], data.is_signed[variable] == 1
            fit.slots[slot, variable] = _round(exponent, spread, is_signed)


@kernel
def _round_exponents(fit: Fit, error: float, spread: float, into: Floats) -> int:
    """Returns how many factors are left."""
    parts, linear, kept = fit.parts, fit.linear, 0
    for part in range(1, parts.count):
        exponent = linear.coefficients[part]
        if parts.is_factor[part]:
            exponent = _round(exponent, spread, fit.signs[part] == 0)
        elif exponent != 0 and linear.loss_without(part, parts.count) < 0.1 * error + 1e-20:
            exponent = 0.0
        into[part], kept = exponent, kept + (exponent != 0)
    return kept
