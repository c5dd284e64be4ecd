"""Stages whose operator sees whole populations."""

from typing import Any

from engine.core.kernels import Function, kernel
from engine.core.run import Run


@kernel
def select(operator: Function, _view: Function, values: Any, run: Run) -> None:
    """Choose two parents for each mating that the brood still needs."""
    missing = run.offspring_size - run.brood.support
    run.pool_size = 0
    operator(run, run.population, 2 * -(-missing // run.children_per_pair), *values)


@kernel
def replace(operator: Function, _view: Function, values: Any, run: Run) -> None:
    operator(run, run.population, run.offspring, *values)


@kernel
def rescale(operator: Function, _view: Function, values: Any, run: Run) -> None:
    operator(run, run.population, *values)
