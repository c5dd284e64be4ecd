"""CMA-ES, with the symbols of Nikolaus Hansen's "The CMA Evolution Strategy: A Tutorial".

It differs from the tutorial in three ways.

- Where the tutorial splits C into B D² Bᵀ, this takes the triangular A with A Aᵀ = C. That gives
  the same distribution and is far quicker, and A⁻¹ stands in for C^(-1/2).
- A generation begins by learning from the population, which holds the last one's children. Their
  steps are worked out from their genes. A row that is not as it was drawn, because of a bound, a
  local search, an edit or a migration, counts with a limited step and never with a negative weight.
- Each gene is measured in shares of its range. A gene whose bounds are equal is left out.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from engine.compiler.elementary import log
from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, Ints, Struct
from engine.compiler.words import rarely
from engine.core.declarations import Column, Prepared, Span, State
from engine.core.details import Detail
from engine.core.draws import quick_normal
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.encodings.reals import Reals
from engine.operators.bounds import Bounds, BoundsParameter, within
from engine.operators.distributions import SMALLEST_STEP, FirstStep, free_genes, ranked_rows
from engine.operators.triangles import dot, factorise, row_of, solve, triangle_size
from engine.stages.births import NO_PARENT, begin_child, finish_child
from engine.stages.decorators import breeding

MAX_GENES = 500
"""A generation's work grows with the cube of the genes, and a checkpoint with their square."""


class CmaSettings(Struct):
    """The tutorial's default settings, and working space."""

    n: int
    mu: int
    weights: Floats  # one for each rank; those from mu on are not positive
    mu_eff: float
    c_sigma: float
    d_sigma: float
    c_c: float
    c_1: float
    c_mu: float
    chi_n: float  # the mean length of a standard normal vector
    longest_other: float  # the limit on the z of a row that is not as it was drawn
    longest_drawn: float  # the same for any other, which only rounding can pass
    genes: Ints  # the n genes that are free to vary
    spans: Floats
    inverse_spans: Floats
    is_as_drawn: Ints
    y: FloatMatrix  # a row for each gene, and a column for each rank
    z: FloatMatrix  # a row for each rank
    rank_weights: Floats
    weighted: Floats

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.genes = free_genes(run.lower, run.upper)
        self.spans = (run.upper - run.lower)[self.genes]
        self.inverse_spans = 1 / np.maximum(self.spans, 1e-300)
        n = self.n = len(self.genes)
        self.longest_other, self.longest_drawn = math.sqrt(n) + 2 * n / (n + 2), math.sqrt(n) + 10
        # With more children than places, only the best are left to learn from.
        children = max(2, run.size, run.offspring_size)
        raw = [log((children + 1) / 2) - log(rank + 1) for rank in range(children)]
        self.mu = min(children // 2, run.size)
        good, bad = raw[: self.mu], raw[children // 2 :]
        mu_eff = self.mu_eff = _effective_count(good)
        self.c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
        self.d_sigma = 1 + 2 * max(0, math.sqrt(max(0, mu_eff - 1) / (n + 1)) - 1) + self.c_sigma
        self.c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
        c_1 = self.c_1 = 2 / ((n + 1.3) * (n + 1.3) + mu_eff)
        c_mu = 2 * (0.25 + mu_eff + 1 / mu_eff - 2) / ((n + 2) * (n + 2) + mu_eff)
        c_mu = self.c_mu = min(1 - c_1, c_mu)
        self.chi_n = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
        alpha = min(
            1 + c_1 / c_mu,
            1 + 2 * _effective_count(bad) / (mu_eff + 2),
            (1 - c_1 - c_mu) / (n * c_mu),
        )
        self.weights = np.array(good) / math.fsum(good)
        if run.size == children:
            self.weights = np.append(self.weights, -alpha * np.array(bad) / math.fsum(bad))
        ranks = len(self.weights)
        self.y, self.z = np.zeros((n, ranks)), np.zeros((ranks, n))
        self.is_as_drawn = np.zeros(ranks, np.int64)
        self.rank_weights, self.weighted = np.zeros(ranks), np.zeros(ranks)


def _effective_count(weights: list[float]) -> float:
    total = math.fsum(weights)
    return total * total / math.fsum(each * each for each in weights)


class Distribution(NamedTuple):
    m: Floats
    sigma: Floats
    c: Floats
    a: Floats
    p_c: Floats
    p_sigma: Floats


@breeding(Reals, max_length=MAX_GENES)
def cma_es(
    run: Run,
    parents: Population,
    children: Population,
    s: Annotated[CmaSettings, Prepared(CmaSettings)],
    drawn: Annotated[
        Span, Column("The sum of the step that was drawn, which shows any change.", shown=False)
    ],
    age: Annotated[Floats, State("The generations sampled since the start.", resets=True)],
    mean: Annotated[Floats, State("The centre of the distribution, m.", size=int)],
    step_size: Annotated[Floats, State("σ, as a share of each range.", math.nan, plotted=True)],
    covariance: Annotated[Floats, State("The lower triangle of C, by rows.", size=triangle_size)],
    factor: Annotated[Floats, State("The triangular A with A Aᵀ = C.", size=triangle_size)],
    path: Annotated[Floats, State("The mean's recent steps, which stretch C.", size=int)],
    step_path: Annotated[Floats, State("The same without C's shape. It sets σ.", size=int)],
    first_step: FirstStep = 0.3,
    active: Annotated[bool, Param("Whether C also shrinks towards the worst children.")] = True,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Draw children from a normal distribution whose centre, size and shape follow the best.

    This is Hansen's covariance matrix adaptation. It starts from the best row, and does so again
    after an extinction. It takes up to 500 genes.
    """
    run.note(Note.STAGE, Stage.BREEDING)
    d = Distribution(mean, step_size, covariance, factor, path, step_path)
    if run.breeding_round == 0:
        if age[0] == 0:
            _start(run, parents, s, d, first_step)
        else:
            _learn(run, parents, s, d, age[0], active, drawn)
        run.note(Note.LEARN)
        age[0] += 1
    while children.support < run.offspring_size:
        child = begin_child(run, children, NO_PARENT)
        children.column(child, drawn)[0] = _sample(run, children.reals[child], s, d, bounds)
        finish_child(run, children, NO_PARENT)


@kernel
def _start(run: Run, parents: Population, s: CmaSettings, d: Distribution, sigma: float) -> None:
    best = parents.best_row()
    for gene in range(run.length):
        d.m[gene], d.p_c[gene], d.p_sigma[gene] = parents.reals[best, gene], 0.0, 0.0
    d.sigma[0], d.c[:], d.a[:] = sigma, 0.0, 0.0
    for i in range(run.length):
        row_of(d.c, i)[i] = row_of(d.a, i)[i] = 1.0
    _note_ellipse(run, s, d)
    run.trace.detail(Detail.FIRST_DISTRIBUTION, best, sigma)


@kernel
def _sample(run: Run, x: Floats, s: CmaSettings, d: Distribution, bounds: Bounds) -> float:
    """x = m + σ A z, where z is standard normal. Returns the sum of the step, before any bound."""
    z, total = s.z[0], 0.0
    for i in range(s.n):
        z[i] = quick_normal(run)
    if rarely(s.n < run.length):
        for gene in range(run.length):
            x[gene] = d.m[gene]
    for i in range(s.n):
        gene, y = s.genes[i], dot(row_of(d.a, i), z, i + 1)
        value = d.m[gene] + d.sigma[0] * s.spans[i] * y
        total += (value - d.m[gene]) * s.inverse_spans[i]
        x[gene] = within(run, gene, value, bounds)
    _note_ellipse(run, s, d)
    if rarely(run.trace.on):
        for gene in s.genes:
            run.trace.detail(Detail.CENTRE, gene, d.m[gene])
    run.trace.detail(Detail.SAMPLED)
    return total


@kernel
def _learn(
    run: Run, parents: Population, s: CmaSettings, d: Distribution, age: float, active: bool,
    drawn: Span,
) -> None:  # fmt: skip
    rows = ranked_rows(run, parents, len(s.weights))
    _note_ellipse(run, s, d)
    weight_sum = _recover_steps(run, parents, rows, s, d, active, drawn)

    # The mean moves by the weighted mean of the best steps, and both paths add that move.
    push_c = math.sqrt(s.c_c * (2 - s.c_c) * s.mu_eff)
    push_sigma = math.sqrt(s.c_sigma * (2 - s.c_sigma) * s.mu_eff)
    for i in range(s.n):
        z_w = 0.0
        for rank in range(s.mu):
            z_w += s.weights[rank] * s.z[rank, i]
        d.p_sigma[i] = (1 - s.c_sigma) * d.p_sigma[i] + push_sigma * z_w
    length = math.sqrt(dot(d.p_sigma, d.p_sigma, s.n))
    filled = math.sqrt(1 - math.pow(1 - s.c_sigma, 2 * age))
    h_sigma = 1.0 if length / filled < (1.4 + 2 / (s.n + 1)) * s.chi_n else 0.0
    for i in range(s.n):
        gene, y_w = s.genes[i], dot(s.weights, s.y[i], s.mu)
        unit, old_mean, old_path = d.sigma[0] * s.spans[i], d.m[gene], d.p_c[i]
        d.m[gene] = min(max(old_mean + unit * y_w, run.lower[gene]), run.upper[gene])
        d.p_c[i] = (1 - s.c_c) * old_path + h_sigma * push_c * y_w
        run.trace.detail(Detail.MOVED, gene, old_mean, d.m[gene], unit * old_path, unit * d.p_c[i])
    run.trace.detail(Detail.NEW_MEAN)
    run.trace.detail(Detail.PATH, 1 - s.c_c, h_sigma * push_c)

    # C fades, and gains the path (the rank-one update) and the steps (the rank-μ update).
    ranks = len(rows) if active else s.mu
    kept = 1 + s.c_1 * (1 - h_sigma) * s.c_c * (2 - s.c_c) - s.c_1 - s.c_mu * weight_sum
    for i in range(s.n):
        c_i, along_path = row_of(d.c, i), s.c_1 * d.p_c[i]
        for rank in range(ranks):
            s.weighted[rank] = s.c_mu * s.rank_weights[rank] * s.y[i, rank]
        for j in range(i + 1):
            c_i[j] = kept * c_i[j] + along_path * d.p_c[j] + dot(s.weighted, s.y[j], ranks)
    factorise(d.c, d.a, s.n)
    _note_ellipse(run, s, d)
    run.trace.detail(Detail.COVARIANCE, kept, s.c_1, s.c_mu, ranks > s.mu)

    # σ grows if the path is longer than random steps would make it, or if the fitness is flat.
    old_sigma, rate = d.sigma[0], s.c_sigma / s.d_sigma
    is_flat = _is_flat(parents, rows)
    d.sigma[0] *= math.exp(min(1.0, rate * (length / s.chi_n - 1)) + is_flat * (0.2 + rate))
    _keep_in_range(s, d)
    _note_ellipse(run, s, d)
    run.trace.detail(Detail.PATH_LENGTH, length, s.chi_n, rate, old_sigma, d.sigma[0], is_flat)


@kernel
def _recover_steps(
    run: Run, parents: Population, rows: Ints, s: CmaSettings, d: Distribution, active: bool,
    drawn: Span,
) -> float:  # fmt: skip
    """Fill in y = (x - m) / σ and z = A⁻¹ y for each rank, and its weight in the update of C.

    Returns the sum of the weights in use.
    """
    inverse_sigma, used = 1 / d.sigma[0], 0.0
    for rank in range(len(rows)):
        x, total = parents.reals[rows[rank]], 0.0
        for i in range(s.n):
            step = (x[s.genes[i]] - d.m[s.genes[i]]) * s.inverse_spans[i]
            s.y[i, rank] = min(max(step * inverse_sigma, -1e30), 1e30)
            total += step
        s.is_as_drawn[rank] = total == parents.column(rows[rank], drawn)[0]
    solve(d.a, s.y, s.z)
    for rank in range(len(rows)):
        squared, weight = dot(s.z[rank], s.z[rank], s.n), s.weights[rank]
        if weight < 0 and not (active and s.is_as_drawn[rank]):
            weight = 0.0
        longest = s.longest_drawn if s.is_as_drawn[rank] else s.longest_other
        is_long = not squared <= longest * longest
        if rarely(is_long):
            share = longest / math.sqrt(squared) if squared < math.inf else 0.0
            for i in range(s.n):
                s.y[i, rank] *= share
                s.z[rank, i] = share * s.z[rank, i] if share > 0 else 0.0
            squared = longest * longest
        s.rank_weights[rank] = weight if weight >= 0 else weight * s.n / max(squared, 1e-30)
        used += weight
        run.trace.detail(Detail.WEIGHT, rows[rank], weight, is_long and weight != 0)
    run.trace.detail(Detail.WEIGHTED, s.mu)
    return used


@kernel
def _is_flat(parents: Population, rows: Ints) -> bool:
    """Whether seven tenths of the rows are as fit as the best, so that the ranking says little."""
    last = max(1, math.ceil(0.7 * len(rows)) - 1)
    return last < len(rows) and parents.score[rows[0]] == parents.score[rows[last]]


@kernel
def _keep_in_range(s: CmaSettings, d: Distribution) -> None:
    """Only σ²C matters, so C's scale may move into σ. In a very long run it would underflow."""
    largest = 0.0
    for i in range(s.n):
        largest = max(largest, row_of(d.c, i)[i])
    scale = math.sqrt(largest)
    if rarely(not 1e-12 < scale < 1e12):
        for place in range(triangle_size(s.n)):
            d.c[place] /= largest
            d.a[place] /= scale
        for i in range(s.n):
            d.p_c[i] /= scale
        d.sigma[0], scale = d.sigma[0] * scale, 1.0
    d.sigma[0] = min(max(d.sigma[0], SMALLEST_STEP), 1 / scale)  # no gene's step passes its range


@kernel
def _note_ellipse(run: Run, s: CmaSettings, d: Distribution) -> None:
    """For Step through: the distribution of the first two genes."""
    if rarely(run.trace.on):
        j = min(1, s.n - 1)
        first, second = math.sqrt(d.c[0]), math.sqrt(row_of(d.c, j)[j])
        across, up = d.sigma[0] * first * s.spans[0], d.sigma[0] * second * s.spans[j]
        x, y, correlation = s.genes[0], s.genes[j], row_of(d.c, j)[0] / (first * second)
        run.trace.detail(Detail.ELLIPSE, x, y, d.m[x], d.m[y], across, up, correlation)
