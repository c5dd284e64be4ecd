"""The artificial ant, whose program must follow a broken trail of food."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Ints
from engine.core.canvas import Canvas
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.trees import Trees
from engine.encodings.trees.encoding import DEPTH
from engine.encodings.trees.nodes import arity, number_of, size_of
from engine.problems.tree_problems import MaxDepth, MaxSize, TreeProblem

# Christopher Langton's Santa Fe trail, which Koza made known. The ant starts at the top left.
SANTA_FE = """
.###............................
...#............................
...#.....................###....
...#....................#....#..
...#....................#....#..
...####.#####........##.........
............#................#..
............#.......#...........
............#.......#........#..
............#.......#...........
....................#...........
............#................#..
............#...................
............#.......#.....###...
............#.......#..#........
.................#..............
................................
............#...........#.......
............#...#..........#....
............#...#...............
............#...#...............
............#...#.........#.....
............#..........#........
............#...................
...##..#####....#...............
.#..............#...............
.#..............#...............
.#......#######.................
.#.....#........................
.......#........................
..####..........................
................................
"""
SIDE = 32
_ACTIONS = ("move", "left", "right")
_FUNCTIONS = {"if_food_ahead": 2, "do2": 2, "do3": 3}
_MOVE, _LEFT, _RIGHT, _IF_FOOD = range(4)
_EAST, _SOUTH = (1, 0, -1, 0), (0, 1, 0, -1)  # for each heading, turning right from east
COLUMN, ROW, HEADING, EATEN, NODE = range(5)
"""What a walk notes after each step."""


@kernel
def _food_eaten(
    genes: Ints, trail: Ints, steps: int, food: Ints, jumps: IntMatrix, walk: IntMatrix
) -> float:
    """Run the program again and again. `walk` has a line for each step, or none at all."""
    size, total = size_of(genes), 0
    _link(genes, size, jumps)
    for cell in range(len(trail)):
        food[cell] = trail[cell]
        total += trail[cell]
    column = row = heading = eaten = step = place = 0
    while step < steps and eaten < total:
        action = number_of(genes[place])
        ahead = (row + _SOUTH[heading]) % SIDE * SIDE + (column + _EAST[heading]) % SIDE
        if action >= _IF_FOOD:
            place = jumps[0, place + 1] if action == _IF_FOOD and not food[ahead] else place + 1
            continue
        if action == _MOVE:
            row, column, eaten = ahead // SIDE, ahead % SIDE, eaten + food[ahead]
            food[ahead] = 0
        else:
            heading = (heading + (1 if action == _RIGHT else 3)) & 3
        if len(walk):
            walk[step, COLUMN], walk[step, ROW], walk[step, HEADING] = column, row, heading
            walk[step, EATEN], walk[step, NODE] = eaten, place
        place, step = jumps[1, place], step + 1
    return eaten


@kernel
def _link(genes: Ints, size: int, jumps: IntMatrix) -> None:
    """For each node, find where its subtree ends, and which node runs when it has finished."""
    ends, following = jumps[0], jumps[1]
    for place in range(size - 1, -1, -1):
        ends[place] = place + 1
        for _ in range(arity(genes[place])):
            ends[place] = ends[ends[place]]
    following[0] = 0
    for place in range(size):
        child = place + 1
        for _ in range(arity(genes[place])):
            is_last = number_of(genes[place]) == _IF_FOOD or ends[child] == ends[place]
            following[child] = following[place] if is_last else ends[child]
            child = ends[child]


@dataclass(eq=False, kw_only=True)
class Ant(TreeProblem):
    def working_space(self) -> tuple[Any, ...]:
        jumps = np.zeros((2, self.encoding.length), np.int64)
        return np.zeros_like(self.data[0]), jumps, np.zeros((0, 5), np.int64)

    def walk(self, words: Ints) -> IntMatrix:
        """A line for the start, and for each step that the ant takes."""
        lines = np.full((self.data[1] + 1, 5), -1)
        lines[0, :NODE] = 0
        (trail, steps), (food, jumps, _) = self.data, self.working_space()
        _food_eaten(words, trail, steps, food, jumps, lines[1:])
        return lines[lines[:, COLUMN] >= 0]

    def full_phenotype(self, words: Ints) -> str:
        walk = self.walk(words)
        eaten, steps = walk[-1, EATEN], walk[:, EATEN].argmax()
        return f"eats {eaten} of the {self.optimum:.0f} pieces of food, the last at step {steps:,}"

    def draw(self, words: Ints, canvas: Canvas) -> None:
        self.draw_walk(self.walk(words), canvas)

    def draw_walk(self, walk: IntMatrix, canvas: Canvas) -> None:
        """The ant at the end of a walk, or of its first lines."""
        column, row, heading, eaten, _ = walk[-1].tolist()
        canvas.caption(f"Step {len(walk) - 1:,}: {eaten} of {self.optimum:.0f} eaten")
        canvas.limits(-1, SIDE, -SIDE, 1)
        canvas.rectangle(-0.5, 0.5 - SIDE, SIDE, SIDE, "border", fill=0.15, edge=1)
        visited = {*(walk[:, ROW] * SIDE + walk[:, COLUMN]).tolist()}
        for cell in np.flatnonzero(self.data[0]).tolist():
            down, across = divmod(cell, SIDE)
            strength = 0.25 if cell in visited else 1.0
            canvas.rectangle(across - 0.45, -down - 0.45, 0.9, 0.9, "good", fill=strength)
        places = walk[:, [COLUMN, ROW]] * (1, -1)
        is_step = abs(np.diff(places, axis=0)).sum(axis=1) == 1  # not a turn, nor over the edge
        canvas.segments(places[:-1][is_step], places[1:][is_step], "accent", width=1.5)
        forward = np.array([_EAST[heading], -_SOUTH[heading]])
        sideways = forward[::-1] * (1, -1)
        corners = [forward, 0.7 * (sideways - forward), -0.3 * forward, -0.7 * (sideways + forward)]
        x, y = (np.array(corners) + np.array([column, -row])).T
        canvas.polygon(x, y, "bad")


@problem
def ant(
    steps: Annotated[int, Param("The moves and turns that the ant may make.", 1, 10_000)] = 600,
    max_size: MaxSize = 100,
    max_depth: MaxDepth = DEPTH,
) -> Problem:
    """Write the program of an ant that eats all the food on the Santa Fe trail.

    The ant can move, turn left or right, and look for food in the cell ahead. Its program is run
    again and again, on a grid whose edges wrap round. The fitness is the food eaten (Koza).
    """
    trail = np.array([cell == "#" for cell in "".join(SANTA_FE.split())], np.int64)
    return Ant(
        encoding=Trees(_FUNCTIONS, _ACTIONS, None, max_size, max_depth),
        fitness=_food_eaten,
        data=(trail, steps),
        optimum=int(trail.sum()),
        row_meaning="Each row is one program, which the ant runs again and again.",
        picture_title="Trail",
    )
