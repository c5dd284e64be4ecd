"""Stages whose operator sees whole populations."""

from typing import Any

from engine.compiler.kernels import Function, kernel
from engine.core.run import Run


@kernel
def breed(run: Run, operator: Function, values: Any) -> None:
    operator(run, run.population, run.brood, *values)


@kernel
def select(run: Run, operator: Function, values: Any) -> None:
    """Choose two parents for each mating that the brood still needs."""
    missing = run.offspring_size - run.brood.support
    run.pool_size = 0
    operator(run, run.population, 2 * -(-missing // run.children_per_pair), *values)


@kernel
def replace(run: Run, operator: Function, values: Any) -> None:
    operator(run, run.population, run.offspring, *values)


@kernel
def rescale(run: Run, operator: Function, values: Any) -> None:
    operator(run, run.population, *values)
