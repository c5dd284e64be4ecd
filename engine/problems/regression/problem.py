"""Symbolic regression as a problem that a setup can name."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from engine.compiler.native import hook_of
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.canvas import Canvas
from engine.core.objectives import Objectives
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.core.run import Run
from engine.encodings.trees import Tree
from engine.encodings.trees.encoding import DEPTH, SIZE
from engine.encodings.trees.nodes import arity, end_of
from engine.encodings.trees.tree import number_text
from engine.problems.files.kinds import Facts, Kind, file_kind, first_and_last
from engine.problems.instances import InstanceSeed, is_generated
from engine.problems.regression.drawing import draw_fit
from engine.problems.regression.encoding import NODES, Formulas
from engine.problems.regression.evaluating import (
    Data,
    error_and_size,
    mean_squared_error,
    new_stack,
    predictions,
)
from engine.problems.regression.exporting import as_latex, as_python
from engine.problems.regression.formula import printed, squared_error
from engine.problems.regression.reading import match_measurements, read_table
from engine.problems.regression.sampling import sampled
from engine.problems.regression.simplest import Criterion, keep_simplest, simplest_of
from engine.problems.regression.simplifying import value_of
from engine.problems.regression.table import Table
from engine.problems.solutions import SolutionRows, Tabulated
from engine.problems.tree_problems import MaxDepth, MaxSize, TreeProblem, Working
from engine.support.errors import InputError, suggestion
from engine.support.files import DataFile
from engine.support.wording import listing

CONSTANTS = (-3.0, 3.0)
_TARGET_SIZES = 1e-120, 1e120  # Beyond these, the squares of errors are out of a float's range.
_CASES_WORKED = 4
_FUNCTIONS_KEY = "problem.functions"
_SPELLINGS = {"^": "**", "pow": "**", "×": "*", "÷": "/", "−": "-", "ln": "log"}


class Fit(NamedTuple):
    """A printed formula, and the mean squared errors that numpy finds for it."""

    formula: Tree
    training_error: float
    held_out_error: float
    """It is NaN if no row is held out."""

    def errors(self, prefix: str = "") -> dict[str, Any]:
        errors = {"training_error": self.training_error, "held_out_error": self.held_out_error}
        return {prefix + name: e if math.isfinite(e) else None for name, e in errors.items()}


@dataclass(eq=False, kw_only=True)
class Regression(TreeProblem, Tabulated):
    table: Table
    training: Ints
    held_out: Ints
    """The table's rows of each kind."""
    spans_decades = True

    def working_space(self) -> tuple[Any, ...]:
        return (new_stack(self.encoding.length),)

    def work_out(self) -> None:
        """The pictures need the evaluator too, and must not wait for it to be compiled."""
        words = self.encoding.parse(self.table.names[0])
        self.predictions(words, self.training[:1])
        self.simplest(words[np.newaxis], np.ones(1))

    def score_reaching(self, fitness: float) -> float:
        """There is no fixed allowance for rounding, since the data may be of any size."""
        return -(fitness or self.tolerance)

    def predictions(self, words: Ints, rows: Ints) -> Floats:
        return predictions(words, Data(self.table.inputs[:, rows], self.table.target[rows]))

    @cached_property
    def _rows(self) -> list[tuple[dict[str, Floats], Floats]]:
        table, kinds = self.table, filter(len, (self.training, self.held_out))
        return [
            (dict(zip(table.names, table.inputs[:, rows], strict=False)), table.target[rows])
            for rows in kinds
        ]

    def fit_of(self, words: Ints) -> Fit:
        return _fit_of(self, self.encoding.decode(words))

    def full_phenotype(self, words: Ints) -> str:
        return self.fit_of(words).formula.text()

    def summary_of(self, words: Ints, simplest: Ints | None = None) -> dict[str, Any]:
        fit, names = self.fit_of(words), self.table.names
        summary = {
            **fit.errors(),
            "training_rows": len(self.training),
            "held_out_rows": len(self.held_out),
            "python": f"lambda {', '.join(names[:-1])}: {fit.formula.text()}",
            "latex": as_latex(fit.formula, names[-1]),
        }
        if simplest is not None:
            summary["simplest_phenotype"] = self.full_phenotype(simplest)
            summary |= self.fit_of(simplest).errors("simplest_")
        return summary

    @cached_property
    def _criterion(self) -> Criterion | None:
        """Data that is sampled from a formula has no noise to fit."""
        if self.table.is_sampled or self.objectives:
            return None
        return Criterion(len(self.training), self.tolerance)

    def install(self, run: Run, evaluation: Mapping[str, Any]) -> None:
        super().install(run, evaluation)
        if self._criterion:
            run.keep_simplest = hook_of(keep_simplest, self._criterion)

    def simplest(self, genes: IntMatrix, fitness: Floats) -> Ints | None:
        return simplest_of(self._criterion, genes, -fitness) if self._criterion else None

    def errors_text(self, training: float, held_out: float, *, digits: int = 4) -> str:
        own, other = (
            number_text(error, digits) if math.isfinite(error) else "undefined"
            for error in (training, held_out)
        )
        if not len(self.held_out):
            return f"Mean squared error: {own}"
        return f"Mean squared error: {own} in training, {other} held out"

    def python_module(self, words: Ints) -> str:
        fit = self.fit_of(words)
        remarks = [f"Predicts {self.table.target_heading}.", *_renamings(self.table)]
        remarks.append(self.errors_text(fit.training_error, fit.held_out_error, digits=6) + ".")
        return as_python(fit.formula, self.table.names, remarks)

    def latex(self, words: Ints) -> str:
        return as_latex(self.fit_of(words).formula, self.table.names[-1])

    def solution_rows(self, words: Ints) -> SolutionRows:
        table, uses = self.table, np.full(len(self.table.target), "training")
        uses[self.held_out] = "held out"
        variables = dict(zip(table.names, table.inputs, strict=False))
        values = np.broadcast_to(value_of(self.fit_of(words).formula, variables), uses.shape)
        yield *table.headings, table.target_heading, "predicted", "use"
        yield from zip(*table.inputs, table.target, values, uses.tolist(), strict=True)

    def draw(self, words: Ints, canvas: Canvas) -> None:
        kinds = self.training, self.held_out
        errors = draw_fit(self.table, words, kinds, canvas)
        marks = " (hollow)" * bool(len(self.held_out))
        canvas.caption(self.errors_text(*errors) + marks)

    def working(self, words: Ints) -> Working:
        table, rows, nodes = self.table, np.sort(self.training[:_CASES_WORKED]), words[words != 0]
        subtrees = (nodes[start : end_of(nodes, start)] for start in range(len(nodes)))
        rest = f"the mean of the squared differences over all {len(self.training):,} training rows"
        return Working(
            [f"row {row + 1}" for row in rows.tolist()],
            [[*map(_cell, self.predictions(each, rows).tolist())] for each in subtrees],
            [*map(_cell, table.target[rows].tolist())],
            f"The fitness is {rest}, or infinite if the tree is undefined on any.",
        )


def _cell(value: float) -> str:
    return number_text(value, 4) if math.isfinite(value) else "undefined"


@lru_cache(maxsize=64)
def _fit_of(regression: Regression, tree: Tree) -> Fit:
    rows = regression._rows
    formula = printed(tree, rows)
    errors = [squared_error(value_of(formula, variables), target) for variables, target in rows]
    return Fit(formula, errors[0], errors[1] if len(errors) > 1 else math.nan)


def _renamings(table: Table) -> list[str]:
    pairs = zip(table.names, table.headings, strict=False)
    changed = [f"{name} is {heading!r}" for name, heading in pairs if name != heading]
    return [f"In the formula, {listing(changed)}."] * bool(changed)


def _has_file(table: Mapping[str, Any]) -> bool:
    return not is_generated(table)


@problem
def regression(
    file: Annotated[DataFile | None, Param("Your own data: a CSV file or a workbook.")] = None,
    target: Annotated[
        str | None, Param("The column to predict, if not the last.", applies=_has_file)
    ] = None,
    inputs: Annotated[
        tuple[str, ...] | None,
        Param("The columns to predict it from, if not all the others.", applies=_has_file),
    ] = None,
    held_out: Annotated[
        float, Param("Share of the rows that only test the formula.", 0, 0.9, applies=_has_file)
    ] = 0.2,
    expression: Annotated[
        str, Param("Without a file: the formula that makes the data.", applies=is_generated)
    ] = "x^4 + x^3 + x^2 + x",
    points: Annotated[
        int, Param("The points at which it is sampled.", 2, 1_000_000, applies=is_generated)
    ] = 20,
    lower: Annotated[
        tuple[float, ...],
        Param("The lowest value of all variables, or of each in turn.", applies=is_generated),
    ] = (-1.0,),
    upper: Annotated[
        tuple[float, ...],
        Param("The highest value of all variables, or of each in turn.", applies=is_generated),
    ] = (1.0,),
    instance: InstanceSeed = 1,
    functions: Annotated[
        tuple[str, ...], Param(f"What a formula may use, out of {' '.join(NODES)}.")
    ] = ("+", "-", "*", "/", "**", "sqrt", "exp", "log", "sin", "cos"),
    constants: Annotated[bool, Param("Whether a formula may hold numbers.")] = True,
    simplicity: Annotated[
        bool, Param("Whether size is a second objective, which gives a front of formulas.")
    ] = False,
    max_size: MaxSize = SIZE,
    max_depth: MaxDepth = DEPTH,
) -> Problem:
    """Find a formula that predicts one column of a table from the others.

    The fitness is the mean squared error on the training rows. A formula that is undefined on any
    of them, as by dividing by zero, has an infinite error.
    """
    if file:
        table = read_table(file, target, inputs)
    elif target or inputs:
        raise InputError("problem.target and problem.inputs need a problem.file.", "problem.file")
    else:
        table = sampled(expression, points, lower, upper, instance)
    largest = float(abs(table.target).max())
    if largest and not _TARGET_SIZES[0] <= largest <= _TARGET_SIZES[1]:
        raise InputError(
            f"The values to predict reach {largest:.3g}, and the squares of their errors would be "
            "out of range. Give them in another unit.",
            "problem.file" if file else "problem.expression",
        )
    training, held = table.split(held_out if file else 0.0)
    numbers = CONSTANTS if constants else None
    # A formula counts towards the hypervolume if it does better than the mean.
    corner = float(f"{table.target[training].var():.3g}") or 1.0, max_size + 1.0
    return Regression(
        encoding=Formulas(_arities(functions), table.names[:-1], numbers, max_size, max_depth),
        fitness=error_and_size if simplicity else mean_squared_error,
        objectives=Objectives(("error", "size"), corner) if simplicity else None,
        data=(Data(table.inputs[:, training], table.target[training]),),
        goal="min",
        optimum=None if simplicity else 0.0,
        tolerance=table.tolerance,
        notes=[*table.notes, *_renamings(table)],
        row_meaning=f"Each row is one formula for {table.target_heading}.",
        picture_title="Fit",
        table=table,
        training=training,
        held_out=held,
    )


def _arities(functions: Sequence[str]) -> dict[str, int]:
    words = re.findall(r"\*\*|\w+|[^\s,;]", " ".join(functions).lower())
    names = [_SPELLINGS.get(word, word) for word in words]
    for name in names or [""]:
        if name not in NODES:
            hint = suggestion(name[:20], NODES)
            raise InputError(f"{_FUNCTIONS_KEY}: {name[:20]!r} is unknown. {hint}", _FUNCTIONS_KEY)
    return {name: arity(node) for name, node in NODES.items() if name in names}


_KIND = Kind(
    "regression",
    "measurements to fit a formula to (a header, and columns of numbers)",
    match=match_measurements,
    own_key="target",
)


@file_kind(_KIND)
def _describe(problem: Regression) -> Facts:
    table = problem.table
    columns = [*table.inputs[:8], table.target]
    return {
        "size": len(table.target),
        "target": table.target_heading,
        "inputs": ", ".join(table.headings),
        "training_rows": len(problem.training),
        "held_out_rows": len(problem.held_out),
        "first_and_last_rows": [
            ", ".join(f"{column[row]:.10g}" for column in columns)
            for row in first_and_last(len(table.target))
        ],
    }
