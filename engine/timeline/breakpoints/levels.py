"""The kernel that tests breakpoints after each generation.

Each breakpoint has a level, and fires in a generation in which its level rises.
"""

from enum import IntEnum, auto

from engine.compiler.kernels import Hook, call, kernel
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints, Struct
from engine.core.population import Population
from engine.core.run import Run
from engine.simulation.loop import Loop
from engine.simulation.statistics import COLUMNS, measure

_USUAL_COLUMNS = len(COLUMNS)
_OPTIMA = COLUMNS.index("optima_found")
_DIVERSITY = COLUMNS.index("genetic_diversity")
_ALLELES = COLUMNS.index("different_alleles")


class When(IntEnum):
    IMPROVES = 0
    BEST_LOST = auto()
    OPTIMUM = auto()
    ABOVE = auto()
    BELOW = auto()
    FIXES = auto()
    ENTERS = auto()
    LEAVES = auto()
    EXTINCTION = auto()


class Watch(Struct):
    """The breakpoints as arrays, each of which has a line for every breakpoint."""

    kinds: Ints
    columns: Ints
    thresholds: Floats
    masks: IntMatrix  # the genes that it looks at
    values: IntMatrix  # a schema's genes; for fixation, the genes that varied until now
    ranged: Ints  # whether a schema has ranges, and if so their ends
    lows: FloatMatrix
    highs: FloatMatrix
    levels: Floats
    packed: bool  # whether a word holds 64 genes, or one
    continuous: bool  # whether a word holds a real number, or a whole one
    statistics: Floats
    nothing: Hook


@kernel
def fired(run: Run, watch: Watch, loop: Loop) -> int:
    """Return a mask with a bit for each breakpoint whose level has risen since the last call."""
    hits = 0
    for each in range(len(watch.kinds)):
        level = _level(run, watch, loop, each)
        hits |= int(level > watch.levels[each]) << each
        watch.levels[each] = level
    return hits


@kernel
def _level(run: Run, watch: Watch, loop: Loop, each: int) -> float:
    kind, population = watch.kinds[each], run.population
    if kind == When.IMPROVES.value:
        return float(run.improved_at) if population.objective_count else run.best_score
    if kind == When.BEST_LOST.value:
        return -_best_score(population)
    if kind == When.EXTINCTION.value:
        return float(run.extinctions)
    if kind == When.OPTIMUM.value:
        # An optimal child counts when it is evaluated, even if it does not survive.
        return 1 + _statistic(run, watch, loop, _OPTIMA) if run.evaluations_to_optimum else 0.0
    if kind == When.FIXES.value:
        return float(watch.levels[each]) + _newly_fixed(population, watch, each)
    if kind >= When.ENTERS.value:
        held = _holds(population, watch, each)
        return 1.0 if held == (kind == When.ENTERS.value) else 0.0
    excess = _statistic(run, watch, loop, watch.columns[each]) - watch.thresholds[each]
    return 1.0 if (excess > 0 if kind == When.ABOVE.value else excess < 0) else 0.0


@kernel
def _best_score(population: Population) -> float:
    best = population.score[0]
    for row in range(1, population.support):
        best = max(best, population.score[row])
    return float(best)


@kernel
def _statistic(run: Run, watch: Watch, loop: Loop, column: int) -> float:
    if loop.logged > 0 and loop.log[loop.logged - 1, 0] == run.generation:
        return float(loop.log[loop.logged - 1, column])
    if column >= _USUAL_COLUMNS:
        call(run.compute_statistics, run)
        return float(run.own_statistics[column - _USUAL_COLUMNS])
    if column in (_DIVERSITY, _ALLELES):
        call(run.measure_diversity, run, run.population)
        return run.genetic_diversity if column == _DIVERSITY else run.different_alleles
    diversity = run.measure_diversity
    run.measure_diversity = watch.nothing  # Diversity is the costly part of measuring.
    measure(run, watch.statistics)
    run.measure_diversity = diversity
    return float(watch.statistics[column])


@kernel
def _newly_fixed(population: Population, watch: Watch, each: int) -> bool:
    genes, found = population.genes, False
    for word in range(genes.shape[1]):
        wanted, varied = watch.masks[each, word], 0
        for row in range(1, population.support):
            if varied & wanted == wanted:
                break
            varied |= genes[row, word] ^ genes[0, word]
            if varied != 0 and not watch.packed:
                varied = -1
        found |= watch.values[each, word] & ~varied & wanted != 0
        watch.values[each, word] = varied
    return found


@kernel
def _holds(population: Population, watch: Watch, each: int) -> bool:
    genes, mask, value = population.genes, watch.masks[each], watch.values[each]
    for row in range(population.support):
        word = 0
        while word < len(mask) and (genes[row, word] ^ value[word]) & mask[word] == 0:
            word += 1
        if word == len(mask) and (
            not watch.ranged[each] or _in_ranges(population, row, watch, each)
        ):
            return True
    return False


@kernel
def _in_ranges(population: Population, row: int, watch: Watch, each: int) -> bool:
    for position in range(population.genes.shape[1]):
        real, whole = population.reals[row, position], population.genes[row, position]
        gene = real if watch.continuous else float(whole)
        if not watch.lows[each, position] <= gene <= watch.highs[each, position]:
            return False
    return True
