"""Finds the best genotype, and estimates its fitness, when the fitness is noisy.

The highest single value is only the luckiest draw. So each generation evaluates the best genotype
a few times more, and races the population's leading row against it.
"""

import math

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.core.declarations import State
from engine.core.hashing import same_words
from engine.core.population import Population
from engine.core.run import Run

BEST_SAMPLES = "noise.best_samples"
STATE = {
    BEST_SAMPLES: State(
        "The evaluations of the best genotype, and the sum of their squared deviations.", size=2
    )
}
_MAX_ROUNDS = 32
_LEAD_TO_WIN = 3.0  # standard errors
# A bound is looked at in every generation, so it has to be far more cautious than a single test.
_CAUTION, _SAMPLES_FOR_BOUND = 5.0, 100


def trials_for(offspring: int) -> int:
    """The evaluations in one round, which are few beside those of a generation."""
    return max(2, min(offspring // 8, 64))


@kernel
def standard_error(samples: float, squares: float) -> float:
    """The standard error of a mean, given the sum of its samples' squared deviations."""
    return math.sqrt(squares / (samples - 1) / samples) if samples > 1 else math.inf


@kernel
def cautious_bound(mean: float, samples: float, squares: float) -> float:
    """A score that the true mean is all but certain to reach."""
    if samples < _SAMPLES_FOR_BOUND:
        return -math.inf
    return mean - _CAUTION * standard_error(samples, squares)


@kernel
def retest(run: Run, tally: Floats) -> None:
    """`tally` is the state `BEST_SAMPLES`."""
    population, row = run.population, _leading_row(run)
    if run.best_score > -math.inf:
        _sample_champion(run, tally)
    if row >= 0 and not run.fault and _wins_race(run, tally, population, row):
        run.crown(population, row)
        # The draws that won the race were partly luck, so only new ones count.
        tally[:] = 0
        _sample_champion(run, tally)


@kernel
def _leading_row(run: Run) -> int:
    """The feasible row whose last draw was best, or -1 if there is none."""
    population, leader, score = run.population, -1, -math.inf
    for row in range(population.support):
        if population.score[row] > score and run.is_feasible(population, row):
            leader, score = row, population.score[row]
    return leader


@kernel
def _sample_champion(run: Run, tally: Floats) -> None:
    mean = run.best_score if tally[0] > 0 else 0.0
    mean, samples, squares = _sampled(run, run.champion, 0, mean, tally[0], tally[1])
    if run.fault:
        return
    tally[0], tally[1] = samples, squares
    run.best_score = run.champion.score[0] = mean
    run.assure(cautious_bound(mean, tally[0], tally[1]))


@kernel
def _wins_race(run: Run, tally: Floats, population: Population, row: int) -> bool:
    """Evaluate a row again until it falls behind the champion or is clearly ahead."""
    if run.best_score == -math.inf:
        return True
    if same_words(population.genes[row], run.champion.genes[0]):
        return False
    theirs, their_squares = tally[0], tally[1]
    mean = samples = squares = 0.0
    for _ in range(_MAX_ROUNDS):
        mean, samples, squares = _sampled(run, population, row, mean, samples, squares)
        if run.fault or mean <= run.best_score:
            return False
        # A few draws may happen to agree, so the larger of the two variances is used.
        variance = max(squares / (samples - 1), their_squares / (theirs - 1))
        if mean - run.best_score > _LEAD_TO_WIN * math.sqrt(variance / samples + variance / theirs):
            return True
    return False


@kernel
def _sampled(
    run: Run, source: Population, row: int, mean: float, samples: float, squares: float
) -> tuple[float, float, float]:
    """Add a round of draws to a row's mean, samples and squared deviations (Welford's method)."""
    trials = run.trials
    trials.clear()
    for trial in range(len(trials.copies)):
        trials.append(source, row, 1)
        trials.score[trial] = math.nan
    run.evaluate(trials)
    for trial in range(len(trials.copies)):
        score = trials.true_score(trial)
        if not score > -math.inf:
            return -math.inf, 0.0, 0.0
        samples += 1
        deviation = score - mean
        mean += deviation / samples
        squares += deviation * (score - mean)
    return mean, samples, squares
