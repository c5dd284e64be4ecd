"""Rows of data from a typed formula."""

import re
from collections.abc import Sequence

import numpy as np

from engine.compiler import elementary
from engine.compiler.structs import FloatMatrix, Floats
from engine.core.encoding import bounds_for, check_bounds
from engine.problems.formulas.machine import Step, of_one, of_two
from engine.problems.formulas.parsing import KEY, Program, parse_law
from engine.problems.instances import generator
from engine.problems.regression.table import Table
from engine.support.errors import InputError, within
from engine.support.wording import count

MAX_VALUES = 20_000_000


def sampled(
    expression: str, points: int, lower: Sequence[float], upper: Sequence[float], instance: int
) -> Table:
    """Each variable's range is cut into `points` equal pieces, and takes one value in each."""
    program, rng = parse_law(expression), generator(instance)
    if program.others:
        raise InputError(f"{KEY} must be one formula, without a semicolon.", KEY)
    if points > (most := MAX_VALUES // (program.variables + len(program.steps))):
        raise InputError(
            f"problem.points: the limit for this formula is {most:,}, since sampling may work out "
            f"{MAX_VALUES:,} values in all. Use fewer points or a shorter formula.",
            "problem.points",
        )
    with within("problem.lower and problem.upper"):
        lows = bounds_for(program.variables, "lower", lower)
        highs = bounds_for(program.variables, "upper", upper)
        check_bounds(lows, highs, 1e100)
    shares = [(rng.permutation(points) + rng.random_sample(points)) / points for _ in lows]
    inputs = lows[:, np.newaxis] + np.array(shares) * (highs - lows)[:, np.newaxis]
    with np.errstate(all="ignore"):
        target = _values(program, inputs)
    defined, notes = np.isfinite(target), list(program.notes)
    if defined.sum() < min(points, 2):
        cure = "Change problem.lower and problem.upper."
        raise InputError(f"{KEY} is undefined at the points that were sampled. {cure}", KEY)
    if not defined.all():
        notes.append(
            f"The formula is undefined at {count(int((~defined).sum()), 'point')} of the "
            f"{points:,} sampled, so those were left out. To avoid that, change problem.lower and "
            "problem.upper."
        )
    names = program.all_names
    left_side = re.match(r"\s*([^\W\d]\w*)\s*=", expression)
    target_name = left_side[1] if left_side else "f" if "y" in names else "y"
    return Table(names, target_name, inputs[:, defined], target[defined], tuple(notes), True)


def _values(program: Program, inputs: FloatMatrix) -> Floats:
    """As `formula_value`, but with our own elementary functions, so that every machine agrees."""
    stack: list[Floats] = []
    for number, operand in zip(program.steps.tolist(), program.operands.tolist(), strict=True):
        step = Step(number)
        if step <= Step.VARIABLE:
            is_number = step == Step.NUMBER
            stack.append(np.full(inputs.shape[1], operand) if is_number else inputs[int(operand)])
            continue
        arguments = [stack.pop() for _ in range(2 if step < Step.NEGATE else 1)][::-1]
        values = of_two(step, *arguments) if step < Step.NEGATE else of_one(step, *arguments)
        if own := elementary.IN_PLACE_OF.get(step.name.lower()):
            usable = np.isfinite([values, *arguments]).all(axis=0)
            usable &= arguments[1] != 0 if step == Step.ATAN2 else True
            given = [each[usable] for each in arguments]
            values[usable] = [*map(own, *(each.tolist() for each in given))]
        stack.append(values)
    return stack[0]
