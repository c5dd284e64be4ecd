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
from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, Ints, Struct
from engine.compiler.words import rarely
from engine.core.declarations import Column, Prepared, Span, State, StateGroup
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
    children: int  # λ, for which the numbers from here to `c_mu` were worked out
    ranks: int  # the rows that are learnt from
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
        self.chi_n = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
        room = max(2, run.size, run.most_children)
        self.y, self.z = np.zeros((n, room)), np.zeros((room, n))
        self.is_as_drawn = np.zeros(room, np.int64)
        self.weights, self.rank_weights, self.weighted = np.zeros((3, room))


@kernel
def set_children(s: CmaSettings, children: int, survivors: int) -> None:
    """Work out the settings for λ children, of which only the survivors are left to learn from."""
    mu = min(children // 2, survivors)
    ranks = children if survivors == children else mu
    if s.children == children and s.ranks == ranks:
        return
    s.children, s.ranks, s.mu, n = children, ranks, mu, s.n
    for rank in range(children):
        s.weights[rank] = math.log((children + 1) / 2) - math.log(rank + 1)
    good, bad = s.weights[:mu], s.weights[children // 2 : children]
    mu_eff = s.mu_eff = _effective_count(good)
    _scale(good, 1.0)
    s.c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
    s.d_sigma = 1 + 2 * max(0.0, math.sqrt(max(0.0, mu_eff - 1) / (n + 1)) - 1) + s.c_sigma
    s.c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
    c_1 = s.c_1 = 2 / ((n + 1.3) * (n + 1.3) + mu_eff)
    c_mu = 2 * (0.25 + mu_eff + 1 / mu_eff - 2) / ((n + 2) * (n + 2) + mu_eff)
    c_mu = s.c_mu = min(1 - c_1, c_mu)
    alpha = min(1 + c_1 / c_mu, 1 + 2 * _effective_count(bad) / (mu_eff + 2))
    _scale(bad, -min(alpha, (1 - c_1 - c_mu) / (n * c_mu)))


@kernel
def _effective_count(weights: Floats) -> float:
    """The number of equal weights that these are worth."""
    total, squares = _exact_sum(weights), _exact_sum(weights * weights)
    return total * total / squares if squares > 0 else 0.0


@kernel
def _scale(weights: Floats, wanted: float) -> None:
    total = _exact_sum(weights)
    for rank in range(len(weights)):
        weights[rank] = wanted * weights[rank] / total


@kernel
def _exact_sum(values: Floats) -> float:
    """Neumaier's sum, which carries each rounding error along."""
    total = error = 0.0
    for value in values:
        new = total + value
        error += (total - new) + value if abs(total) >= abs(value) else (value - new) + total
        total = new
    return total + error


class Distribution(StateGroup):
    """In the tutorial, the fields after the first are m, σ, C, A, p_c and p_σ."""

    age: Annotated[Floats, State("The generations sampled since the start.", resets=True)]
    mean: Annotated[Floats, State("The centre of the distribution, m.", size=int)]
    step_size: Annotated[Floats, State("σ, as a share of each range.", math.nan, plotted=True)]
    covariance: Annotated[Floats, State("The lower triangle of C, by rows.", size=triangle_size)]
    factor: Annotated[Floats, State("The triangular A with A Aᵀ = C.", size=triangle_size)]
    path: Annotated[Floats, State("The mean's recent steps, which stretch C.", size=int)]
    step_path: Annotated[Floats, State("The same without C's shape. It sets σ.", size=int)]


Settings = Annotated[CmaSettings, Prepared(CmaSettings)]
DrawnColumn = Annotated[
    Span, Column("The sum of the step that was drawn, which shows any change.", shown=False)
]


@breeding(Reals, max_length=MAX_GENES)
def cma_es(
    run: Run,
    parents: Population,
    children: Population,
    s: Settings,
    drawn: DrawnColumn,
    d: Distribution,
    first_step: FirstStep = 0.3,
    active: Annotated[bool, Param("Whether C also shrinks towards the worst children.")] = True,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Draw children from a normal distribution whose centre, size and shape follow the best.

    This is Hansen's covariance matrix adaptation. It starts from the best row, and does so again
    after an extinction. It takes up to 500 genes.
    """
    run.note(Note.STAGE, Stage.BREEDING)
    if run.breeding_round == 0:
        set_children(s, max(2, run.size, run.offspring_size), run.size)
        if d.age[0] == 0:
            best = parents.best_row()
            start(run, s, d, parents.reals[best], first_step)
            run.trace.detail(Detail.FIRST_DISTRIBUTION, best, first_step)
        else:
            learn(run, parents, s, d, active, drawn)
        run.note(Note.LEARN)
        d.age[0] += 1
    sample_children(run, children, s, d, drawn, bounds)


@kernel
def start(run: Run, s: CmaSettings, d: Distribution, centre: Floats, sigma: float) -> None:
    """Forget all that was learnt. `sigma` is a share of each range."""
    for gene in range(run.length):
        d.mean[gene], d.path[gene], d.step_path[gene] = centre[gene], 0.0, 0.0
    d.step_size[0], d.covariance[:], d.factor[:] = sigma, 0.0, 0.0
    for i in range(run.length):
        row_of(d.covariance, i)[i] = row_of(d.factor, i)[i] = 1.0
    _note_ellipse(run, s, d)


@kernel
def sample_children(
    run: Run, children: Population, s: CmaSettings, d: Distribution, drawn: Span, bounds: Bounds
) -> None:
    while children.support < run.offspring_size:
        child = begin_child(run, children, NO_PARENT)
        _sample(run, children.reals[child], children.column(child, drawn), s, d, bounds)
        finish_child(run, children, NO_PARENT)


@kernel
def _sample(
    run: Run, x: Floats, noted: Floats, s: CmaSettings, d: Distribution, bounds: Bounds
) -> None:
    """x = m + σ A z, where z is standard normal. `noted` is the child's column `drawn`."""
    z, total = s.z[0], 0.0
    for i in range(s.n):
        z[i] = quick_normal(run)
    if rarely(s.n < run.length):
        for gene in range(run.length):
            x[gene] = d.mean[gene]
    for i in range(s.n):
        gene, y = s.genes[i], dot(row_of(d.factor, i), z, i + 1)
        value = d.mean[gene] + d.step_size[0] * s.spans[i] * y
        x[gene] = within(run, gene, value, bounds)
        if len(noted) > 1:
            noted[1 + gene], value = value, x[gene]
        total += (value - d.mean[gene]) * s.inverse_spans[i]
    noted[0] = total
    _note_ellipse(run, s, d)
    if rarely(run.trace.on):
        for gene in s.genes:
            run.trace.detail(Detail.CENTRE, gene, d.mean[gene])
    run.trace.detail(Detail.SAMPLED)


@kernel
def learn(
    run: Run, parents: Population, s: CmaSettings, d: Distribution, active: bool, drawn: Span
) -> None:
    """Update the distribution from evaluated rows that were drawn from it."""
    rows = ranked_rows(run, parents, s.ranks)
    _note_ellipse(run, s, d)
    weight_sum = _recover_steps(run, parents, rows, s, d, active, drawn)

    # The mean moves by the weighted mean of the best steps, and both paths add that move.
    push_c = math.sqrt(s.c_c * (2 - s.c_c) * s.mu_eff)
    push_sigma = math.sqrt(s.c_sigma * (2 - s.c_sigma) * s.mu_eff)
    for i in range(s.n):
        z_w = 0.0
        for rank in range(s.mu):
            z_w += s.weights[rank] * s.z[rank, i]
        d.step_path[i] = (1 - s.c_sigma) * d.step_path[i] + push_sigma * z_w
    length = math.sqrt(dot(d.step_path, d.step_path, s.n))
    filled = math.sqrt(1 - math.pow(1 - s.c_sigma, 2 * d.age[0]))
    h_sigma = 1.0 if length / filled < (1.4 + 2 / (s.n + 1)) * s.chi_n else 0.0
    for i in range(s.n):
        gene, y_w = s.genes[i], dot(s.weights, s.y[i], s.mu)
        unit, old_mean, old_path = d.step_size[0] * s.spans[i], d.mean[gene], d.path[i]
        d.mean[gene] = min(max(old_mean + unit * y_w, run.lower[gene]), run.upper[gene])
        d.path[i] = (1 - s.c_c) * old_path + h_sigma * push_c * y_w
        run.trace.detail(
            Detail.MOVED, gene, old_mean, d.mean[gene], unit * old_path, unit * d.path[i]
        )
    run.trace.detail(Detail.NEW_MEAN)
    run.trace.detail(Detail.PATH, 1 - s.c_c, h_sigma * push_c)

    # C fades, and gains the path (the rank-one update) and the steps (the rank-μ update).
    ranks = len(rows) if active else s.mu
    kept = 1 + s.c_1 * (1 - h_sigma) * s.c_c * (2 - s.c_c) - s.c_1 - s.c_mu * weight_sum
    for i in range(s.n):
        c_i, along_path = row_of(d.covariance, i), s.c_1 * d.path[i]
        for rank in range(ranks):
            s.weighted[rank] = s.c_mu * s.rank_weights[rank] * s.y[i, rank]
        for j in range(i + 1):
            c_i[j] = kept * c_i[j] + along_path * d.path[j] + dot(s.weighted, s.y[j], ranks)
    factorise(d.covariance, d.factor, s.n)
    _note_ellipse(run, s, d)
    run.trace.detail(Detail.COVARIANCE, kept, s.c_1, s.c_mu, ranks > s.mu)

    # σ grows if the path is longer than random steps would make it, or if the fitness is flat.
    old_sigma, rate = d.step_size[0], s.c_sigma / s.d_sigma
    is_flat = _is_flat(parents, rows)
    d.step_size[0] *= math.exp(min(1.0, rate * (length / s.chi_n - 1)) + is_flat * (0.2 + rate))
    _keep_in_range(s, d)
    _note_ellipse(run, s, d)
    run.trace.detail(Detail.PATH_LENGTH, length, s.chi_n, rate, old_sigma, d.step_size[0], is_flat)


@kernel
def _recover_steps(
    run: Run, parents: Population, rows: Ints, s: CmaSettings, d: Distribution, active: bool,
    drawn: Span,
) -> float:  # fmt: skip
    """Fill in y = (x - m) / σ and z = A⁻¹ y for each rank, and its weight in the update of C.

    Returns the sum of the weights in use.
    """
    used = 0.0
    for rank in range(len(rows)):
        x, noted = parents.reals[rows[rank]], parents.column(rows[rank], drawn)
        s.is_as_drawn[rank] = _put_step(s, d, x, rank) == noted[0]
        if len(noted) > 1 and s.is_as_drawn[rank]:
            _put_step(s, d, noted[1:], rank)
    solve(d.factor, s.y, s.z[: len(rows)])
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
def _put_step(s: CmaSettings, d: Distribution, x: Floats, rank: int) -> float:
    """Fill in that rank's y. Returns the sum of the step."""
    inverse_sigma, total = 1 / d.step_size[0], 0.0
    for i in range(s.n):
        step = (x[s.genes[i]] - d.mean[s.genes[i]]) * s.inverse_spans[i]
        s.y[i, rank] = min(max(step * inverse_sigma, -1e30), 1e30)
        total += step
    return total


@kernel
def _is_flat(parents: Population, rows: Ints) -> bool:
    """Whether seven tenths of the rows are as fit as the best, so that the ranking says little."""
    last = max(1, math.ceil(0.7 * len(rows)) - 1)
    return last < len(rows) and parents.score[rows[0]] == parents.score[rows[last]]


@kernel
def largest_variance(s: CmaSettings, d: Distribution) -> float:
    """The largest number on C's diagonal."""
    largest = 0.0
    for i in range(s.n):
        largest = max(largest, row_of(d.covariance, i)[i])
    return largest


@kernel
def _keep_in_range(s: CmaSettings, d: Distribution) -> None:
    """Only σ²C matters, so C's scale may move into σ. In a very long run it would underflow."""
    largest = largest_variance(s, d)
    scale = math.sqrt(largest)
    if rarely(not 1e-12 < scale < 1e12):
        for place in range(triangle_size(s.n)):
            d.covariance[place] /= largest
            d.factor[place] /= scale
        for i in range(s.n):
            d.path[i] /= scale
        d.step_size[0], scale = d.step_size[0] * scale, 1.0
    largest_step = 1 / scale  # so that no gene's step passes its range
    d.step_size[0] = min(max(d.step_size[0], SMALLEST_STEP), largest_step)


@kernel
def _note_ellipse(run: Run, s: CmaSettings, d: Distribution) -> None:
    """For Step through: the distribution of the first two genes."""
    if rarely(run.trace.on):
        j = min(1, s.n - 1)
        first, second = math.sqrt(d.covariance[0]), math.sqrt(row_of(d.covariance, j)[j])
        across, up = d.step_size[0] * first * s.spans[0], d.step_size[0] * second * s.spans[j]
        x, y, correlation = s.genes[0], s.genes[j], row_of(d.covariance, j)[0] / (first * second)
        run.trace.detail(Detail.ELLIPSE, x, y, d.mean[x], d.mean[y], across, up, correlation)
