"""Koza's Boolean problems: find a tree of gates that gives a whole truth table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Ints
from engine.compiler.words import popcount
from engine.core.canvas import Canvas
from engine.core.encoding import Flags
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.trees import Trees
from engine.encodings.trees.encoding import DEPTH
from engine.encodings.trees.nodes import arity, end_of, number_of, size_of
from engine.problems.tree_problems import MaxDepth, MaxSize, TreeProblem, Working

_GATES = {"AND": 2, "OR": 2, "NAND": 2, "NOR": 2, "NOT": 1, "IF": 3}
_AND, _OR, _NAND, _NOR, _NOT, _IF = range(len(_GATES))
_CASES_WORKED = 4
_MOST_CELLS_WRITTEN = 256


@kernel
def _outputs(nodes: Ints, inputs: IntMatrix, gates: Ints, stack: IntMatrix) -> Ints:
    """The tree's answers, with a bit for each case. `gates` says what each symbol is."""
    held, words = 0, inputs.shape[1]
    for place in range(len(nodes) - 1, -1, -1):
        number, arguments = number_of(nodes[place]), arity(nodes[place])
        held += 1 - arguments
        # The first argument lies on top, and the result takes the place of the last.
        result, first, gate = stack[held - 1], stack[held + max(arguments, 1) - 2], gates[number]
        for word in range(words):
            if arguments == 0:
                result[word] = inputs[number, word]
            elif gate == _IF:
                result[word] = first[word] & stack[held, word] | ~first[word] & result[word]
            else:
                is_and = gate in (_AND, _NAND)
                value = first[word] & result[word] if is_and else first[word] | result[word]
                result[word] = value if gate <= _OR else ~value
    answers: Ints = stack[0]
    return answers


@kernel
def _cases_right(
    genes: Ints, inputs: IntMatrix, gates: Ints, wanted: Ints, cases: int, stack: IntMatrix
) -> float:
    answers, wrong = _outputs(genes[: size_of(genes)], inputs, gates, stack), 0
    for word in range(len(wanted)):
        wrong += popcount(answers[word] ^ wanted[word])
    return cases - wrong * cases / (64 * len(wanted))  # fewer than 64 cases repeat in their word


def _packed(flags: Flags) -> IntMatrix:
    repeated = np.tile(flags, max(1, 64 // flags.shape[-1]))
    return np.packbits(repeated, axis=-1, bitorder="little").view("<i8").astype(np.int64)


@dataclass(eq=False, kw_only=True)
class TruthTable(TreeProblem):
    cases: Flags
    """A line for each input, and a column for each case."""
    wanted: Flags

    def working_space(self) -> tuple[Any, ...]:
        return (np.zeros((self.encoding.length + 1, self.data[0].shape[1]), np.int64),)

    def answers(self, words: Ints) -> Flags:
        packed = _outputs(words[words != 0].tolist(), *self.data[:2], *self.working_space())
        bits = np.unpackbits(packed.astype("<i8").view(np.uint8), bitorder="little")
        return bits[: len(self.wanted)].astype(bool)

    def full_phenotype(self, words: Ints) -> str:
        return f"{(self.answers(words) == self.wanted).sum():,} of {len(self.wanted):,} cases right"

    def _case_text(self, case: int) -> str:
        return "".join(map(str, self.cases[:, case].astype(int)))

    def draw(self, words: Ints, canvas: Canvas) -> None:
        is_right, inputs = self.answers(words) == self.wanted, " ".join(self.encoding.terminals)
        across = 1 << (len(self.cases) + 1) // 2
        canvas.stretch()
        canvas.caption(self.full_phenotype(words) + "; the rest are red" * (not is_right.all()))
        if len(is_right) > _MOST_CELLS_WRITTEN:
            rows, columns = np.divmod(np.arange(len(is_right)), across)
            canvas.points(columns, -rows, np.where(is_right, "good", "bad"), size=0.3)
            return
        for case, right in enumerate(is_right.tolist()):
            row, column = divmod(case, across)
            text = f"{self._case_text(case)} → {int(self.wanted[case] == right)}"
            canvas.rectangle(
                column, -row, 0.96, 0.9, "good" if right else "bad", text=text,
                fill=0.25 if right else 0.8,
                tip=f"{inputs} = {text}: {'right' if right else 'wrong'}",
            )  # fmt: skip

    def working(self, words: Ints) -> Working:
        nodes, total = words[words != 0], len(self.wanted)
        shown = np.unique(np.linspace(total // 7, total - 2, _CASES_WORKED).astype(int))
        subtrees = (nodes[start : end_of(nodes, start)] for start in range(len(nodes)))
        return Working(
            [*map(self._case_text, shown.tolist())],
            [[str(int(each)) for each in self.answers(subtree)[shown]] for subtree in subtrees],
            [str(int(each)) for each in self.wanted[shown]],
            f"A case gives the values of {', '.join(self.encoding.terminals)}. The fitness is how "
            f"many of all {total:,} cases come out right.",
        )


def _all_cases(inputs: int) -> Flags:
    return np.asarray(np.arange(1 << inputs) >> np.arange(inputs)[::-1, np.newaxis] & 1, bool)


def _truth_table(
    names: Sequence[str], gates: Sequence[str], wanted: Flags, limits: Mapping[str, int]
) -> TruthTable:
    cases = _all_cases(len(names))
    meanings = np.array([0] * len(names) + [[*_GATES].index(gate) for gate in gates])
    return TruthTable(
        encoding=Trees({gate: _GATES[gate] for gate in gates}, names, None, **limits),
        fitness=_cases_right,
        data=(_packed(cases), meanings, _packed(wanted), len(wanted)),
        optimum=len(wanted),
        row_meaning="Each row is one circuit of logic gates.",
        picture_title="Truth table",
        cases=cases,
        wanted=wanted,
    )


@problem
def even_parity(
    bits: Annotated[int, Param("The inputs.", 2, 12)] = 4,
    max_size: MaxSize = 200,
    max_depth: MaxDepth = DEPTH,
) -> Problem:
    """Build a circuit that says whether an even number of its inputs are ones.

    Its gates are AND, OR, NAND and NOR, and the fitness is the number of cases that it gets right.
    Every input matters in every case, so a part of the answer earns little (Koza).
    """
    names, wanted = [f"d{bit}" for bit in range(bits)], _all_cases(bits).sum(axis=0) % 2 == 0
    limits = {"size": max_size, "depth": max_depth}
    return _truth_table(names, ("AND", "OR", "NAND", "NOR"), wanted, limits)


@problem
def multiplexer(
    address_bits: Annotated[int, Param("With 2 it has 6 inputs, and with 3 it has 11.", 1, 3)] = 2,
    max_size: MaxSize = 128,
    max_depth: MaxDepth = DEPTH,
) -> Problem:
    """Build a circuit of AND, OR, NOT and IF that passes on the data bit which its address names.

    The fitness is the number of cases that it gets right (Koza). a0 is the address's lowest bit.
    """
    names = [f"a{bit}" for bit in range(address_bits)][::-1]
    names += [f"d{bit}" for bit in range(1 << address_bits)]
    cases = _all_cases(len(names))
    each = np.arange(cases.shape[1])
    wanted = cases[address_bits + (each >> (1 << address_bits)), each]
    limits = {"size": max_size, "depth": max_depth}
    return _truth_table(names, ("AND", "OR", "NOT", "IF"), wanted, limits)
