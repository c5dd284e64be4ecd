"""Random individuals, for the first population and after an extinction."""

from engine.core.kernels import call, kernel
from engine.core.run import Fault, Run
from engine.core.trace import Note

MAX_REJECTIONS = 20_000


@kernel
def add_newcomers(run: Run) -> None:
    """Fill the population to its size with random genotypes, and evaluate them.

    A multipopulation stops short when the search space seems to hold no other genotype.
    """
    population, nursery = run.population, run.nursery
    nursery.support = nursery.individuals = nursery.copies[0] = 1
    rejections = repeats = 0
    while population.support < run.size and repeats < 1000 + 20 * run.size and not run.fault:
        call(run.randomise, run, nursery, 0)
        nursery.touch(0)
        call(run.repair, run, nursery, 0)
        if run.rejecting and not run.is_feasible(nursery, 0):
            rejections += 1
            if rejections == MAX_REJECTIONS:
                run.fault = Fault.NOTHING_FEASIBLE
        elif population.merging and population.find(nursery, 0) >= 0:
            rejections = 0
            repeats += 1
        else:
            rejections = repeats = 0
            run.note(Note.NEWCOMER)
            population.insert(nursery, 0, 1)
    if not run.fault:
        call(run.evaluate, run, population)
