"""Graph colouring as a problem that a setup can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Ints
from engine.core.canvas import Canvas
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.colouring import Colouring
from engine.problems.bounded import Bounded
from engine.problems.colouring.bounds import clique_size, enough_colours, fewest_conflicts
from engine.problems.colouring.drawing import draw_graph, placed
from engine.problems.colouring.graph import (
    MAX_COLOURS,
    MAX_VERTICES,
    Adjacency,
    Graph,
    generated_at_random,
    generated_map,
)
from engine.problems.colouring.reading import is_dimacs_graph, match_graph, read_graph
from engine.problems.files.columns import split_columns
from engine.problems.files.kinds import Facts, Kind, file_kind, first_and_last
from engine.problems.instances import InstanceSeed, is_generated
from engine.problems.solutions import SolutionRows, Tabulated
from engine.support.files import DataFile
from engine.support.wording import count

_MAP_COLOURS = 4  # No map needs more.


@kernel
def _conflicts(colours: Ints, graph: Adjacency) -> int:
    total, edges = 0, graph.edges
    for edge in range(len(edges)):
        total += colours[edges[edge, 0]] == colours[edges[edge, 1]]
    return total


@dataclass(eq=False, kw_only=True)
class GraphColouring(Bounded, Tabulated):
    """Gene i is the colour of vertex i. Both count from 0."""

    graph: Graph
    colours: int
    clique: int
    """The size of a set of vertices that are all joined. No fewer colours can avoid conflicts."""

    def work_out(self) -> None:
        if self.bound > 0:
            self.references = {"Lower bound": self.bound}
        elif self.optimum is None and enough_colours(self.graph, self.colours) <= self.colours:
            self.optimum = 0

    def phenotype(self, words: Ints) -> str:
        conflicts = len(self.graph.conflicts(words))
        verdict = count(conflicts, "conflict") if conflicts else "no conflicts"
        return f"{count(len(np.unique(words)), 'colour')}, {verdict}"

    def full_phenotype(self, words: Ints) -> str:
        names = np.array([*map(self.graph.label, range(len(words)))], object)
        groups = (
            f"Colour {colour}: {', '.join(names[words == colour])}" for colour in np.unique(words)
        )
        return ". ".join((self.phenotype(words), *groups))

    def solution_rows(self, words: Ints) -> SolutionRows:
        ends = np.bincount(self.graph.conflicts(words).ravel(), minlength=len(words))
        yield "vertex", "colour", "neighbours of that colour"
        yield from zip(map(self.graph.label, range(len(words))), words, ends, strict=True)

    @cached_property
    def points(self) -> FloatMatrix:
        return placed(self.graph)

    def draw(self, words: Ints, canvas: Canvas) -> None:
        marks = ", marked in red" if len(self.graph.conflicts(words)) else ""
        canvas.caption(self.phenotype(words) + marks)
        draw_graph(self.graph, self.points, words, canvas)


def _is_random(table: Mapping[str, Any]) -> bool:
    return is_generated(table) and table["graph"] == "random"


@problem
def colouring(
    file: Annotated[
        DataFile | None, Param("Your own graph: DIMACS, a list of edges, or an adjacency matrix.")
    ] = None,
    colours: Annotated[
        int | None,
        Param("The colours to use, if not the fewest that a quick search needs.", 1, MAX_COLOURS),
    ] = None,
    graph: Annotated[
        Literal["map", "random"],
        Param("Without a file: a graph whose edges never cross, or any.", applies=is_generated),
    ] = "map",
    vertices: Annotated[
        int, Param("How many vertices to generate.", 1, MAX_VERTICES, applies=is_generated)
    ] = 40,
    density: Annotated[
        float, Param("Chance that two vertices are joined.", 0, 1, applies=_is_random)
    ] = 0.2,
    instance: InstanceSeed = 1,
    columns: Annotated[
        tuple[str, ...] | None,
        Param(
            "What each column of a list of edges holds, as in from,to; - skips one.",
            applies=lambda table: table["file"],
        ),
    ] = None,
) -> Problem:
    """Colour the dots of a graph so that no line joins two dots of the same colour.

    The dots are vertices and the lines are edges. The fitness is the number of conflicts, which
    are the edges whose two ends have the same colour.
    """
    is_map = not file and graph == "map"
    if file:
        chosen = read_graph(file, split_columns(columns))
    elif is_map:
        chosen = generated_map(vertices, instance)
    else:
        chosen = generated_at_random(vertices, density, instance)
    clique, notes = clique_size(chosen), list(chosen.notes)
    enough = _MAP_COLOURS if is_map else None if colours else enough_colours(chosen, clique)
    if not colours and not is_map:
        notes.append(_how_many_colours(enough or 0, clique))
    colours = min(colours or enough or 0, chosen.vertices)
    if colours < clique:
        notes.append(
            f"{clique} vertices are all joined to each other, so {count(colours, 'colour')} "
            "cannot avoid every conflict."
        )
    return GraphColouring(
        encoding=Colouring(chosen.vertices, 0, colours - 1),
        fitness=_conflicts,
        data=(chosen.adjacency,),
        goal="min",
        optimum=0 if colours >= (enough or chosen.vertices) else None,
        bound=fewest_conflicts(clique, colours),
        notes=notes,
        row_meaning="Each row is one colouring: its numbers are the colours of the dots, in order.",
        picture_title="Graph",
        graph=chosen,
        colours=colours,
        clique=clique,
    )


def _how_many_colours(enough: int, clique: int) -> str:
    start = f"problem.colours was not given, so it is {enough}"
    if enough == clique:
        return f"{start}. No fewer will do, since that many vertices are all joined to each other."
    return (
        f"{start}, the fewest with which a quick search before the run left no conflict. "
        f"Set it to {enough - 1} to try for fewer. At least {clique} are needed."
    )


_KIND = Kind(
    "colouring",
    "a graph to colour (DIMACS, a list of edges with from and to, or an adjacency matrix)",
    is_dimacs_graph,
    match_graph,
    "from,to",
    (".col", ".edges", ".edgelist"),
)


@file_kind(_KIND)
def _describe(problem: GraphColouring) -> Facts:
    graph = problem.graph
    shown = graph.edges[first_and_last(len(graph.edges))] if len(graph.edges) else ()
    return {
        "edges": len(graph.edges),
        "colours": problem.colours,
        "largest_clique_found": problem.clique,
        "optimum": problem.optimum,
        "layout": graph.layout,
        "first_and_last_edges": [" – ".join(map(graph.label, edge)) for edge in shown],
    }
