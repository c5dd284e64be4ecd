"""How a tree is evaluated node by node, has its constants fitted, and is judged by its size."""

from collections.abc import Iterator
from functools import partial

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.encodings.trees import Tree
from engine.encodings.trees.drawing import draw_tree
from engine.encodings.trees.nodes import end_of, size_of
from engine.encodings.trees.tree import label_text
from engine.playback.events.evaluation import Evaluation, Saving
from engine.playback.figures import Figure, NumberTable
from engine.playback.steps.local_search import changed_genes
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.trees import picture, subtree_at, written
from engine.playback.steps.work import Genes, Step, Work, explains
from engine.playback.tables import Place
from engine.problems.regression.fitting import Way
from engine.problems.tree_problems import TreeProblem, Working
from engine.support.wording import count, listing

# Evaluation.


@explains(Saving)
def _searched(work: Work, event: Saving) -> Iterator[Step]:
    if event.searched:
        yield from _node_by_node(work, event)


@explains(Evaluation)
def _node_by_node(work: Work, event: Evaluation | Saving) -> Iterator[Step]:
    problem, genes = work.scene.problem, event.entry.genes
    working = problem.working(genes) if isinstance(problem, TreeProblem) else None
    if working is None:
        return
    tree, case = subtree_at(work, genes), working.cases[0]
    order = sorted(range(size_of(genes)), key=lambda node: (end_of(genes, node), -node))
    for turn, position in enumerate(order):
        node, value = subtree_at(work, genes, position), working.values[position][0]
        name, arguments = label_text(node.label, 4), _arguments(genes, position)
        text = f"In {case}, {name} is {value}."
        if not isinstance(node.label, str):
            text = f"The constant {name} is the same in every case."
        elif arguments:
            given = listing(working.values[each][0] for each in arguments)
            text = f"In {case}, the function {name} is given {given}. Its value is {value}."
        figure = partial(_values_figure, work, tree, genes, working, order[: turn + 1])
        yield work.step(f"Node {position}: {name} gives {value}", text, figure)
    text = (
        f"The root's value is the tree's answer. {working.conclusion} It is "
        f"{work.scene.fitness(event.entry)}."
    )
    lines = [["the tree", *working.values[0]], ["wanted", *working.wanted]]
    table, canvas = NumberTable(["", *working.cases], lines), Canvas()

    def answers() -> Figure:
        if not canvas.shapes:
            problem.draw(genes, canvas)
        return work.figure(table=table, canvases=[canvas])

    yield work.step("Compare with what is wanted", text, answers)


def _arguments(genes: Genes, position: int) -> list[int]:
    starts = [position + 1]
    while starts[-1] < end_of(genes, position):
        starts.append(end_of(genes, starts[-1]))
    return starts[:-1]


def _values_figure(
    work: Work, tree: Tree, genes: Genes, working: Working, done: list[int]
) -> Figure:
    canvas, nodes, position = Canvas(), list(tree), done[-1]
    arguments = _arguments(genes, position)
    known = [each for each in done if isinstance(nodes[each].label, str)]
    colours: dict[int, int | str] = {**dict.fromkeys(arguments, 0), position: "changed"}
    canvas.caption(f"The values in {working.cases[0]}")
    draw_tree(tree, canvas, colours, {each: working.values[each][0] for each in known})
    lines = [[label_text(nodes[at].label), *working.values[at]] for at in (*arguments, position)]
    table = NumberTable(["node", *working.cases], lines, [len(arguments)])
    return work.figure(table=table, canvases=[canvas])


# Fitting.


def _rewritten(work: Work, title: str, text: str, marked: int | None = None) -> Step:
    """The step in which the words that were noted change. {new} stands for the new formula."""
    before, after = work.children[0], changed_genes(work)
    work.become(0, after)

    def figure() -> Figure:
        shown = picture(work, before, "before", marked), picture(work, after, "after")
        return work.figure(canvases=shown)

    return work.step(title, text.replace("{new}", written(work, after)), figure)


def _fit(work: Work, title: str, how: str, inner: int, slots: int, passes: int, used: bool) -> Step:
    tosses = work.take(Draw.MOVE) + work.take(Draw.COIN) + work.take(Draw.FRACTION)
    start = "Random numbers decide how it is fitted, and where its constants start. " * bool(tosses)
    improved = [count(inner, "inner constant")] * (inner > 0)
    improved += [f"the exponents of the variables in {count(slots, 'place')}"] * (slots > 0)
    steps = f" Gauss-Newton steps improve {listing(improved)}." * bool(improved)
    result = "That gives {new}" if used else "The result would be too large, so it is not used"
    text = f"{start}{how}{steps} {result}. It took {count(passes, 'evaluation')}."
    return _rewritten(work, title, text)


@explains(Detail.FITTED_SUM)
def _fitted_sum(
    work: Work, terms: int, kept: int, inner: int, slots: int, passes: int, used: bool, way: int
) -> Iterator[Step]:
    added = {Way.MULTIPLIED.value: "times", Way.DIVIDED.value: "divided by"}.get(way)
    how = f"Its terms are joined by each of them {added} each variable. " * bool(added)
    how += (
        f"Least squares gives a coefficient to each term, and to a constant term. Of those "
        f"{terms}, {count(kept, 'is', 'are')} worth keeping."
    )
    yield _fit(work, "Fit it as a sum", how, inner, slots, passes, used)


@explains(Detail.FITTED_PRODUCT)
def _fitted_product(
    work: Work, factors: int, kept: int, inner: int, slots: int, passes: int, used: bool
) -> Iterator[Step]:
    how = (
        "Least squares on the logarithms gives an exponent to each factor and variable. After "
        f"rounding, {count(kept, 'is', 'are')} left of {factors - 1}."
    )
    yield _fit(work, "Fit it as a product", how, inner, slots, passes, used)


@explains(Detail.CUT_TRIED)
def _cut_tried(work: Work, parent: int, position: int) -> Iterator[Step]:
    text = (
        f"The fit is almost exact, so a smaller tree may do as well. With node {position} in the "
        f"place of node {parent}, it is {{new}}."
    )
    yield _rewritten(work, f"Try without node {parent}", text, position)


@explains(Detail.CUT_UNDONE)
def _cut_undone(work: Work) -> Iterator[Step]:
    text = "That is not both smaller and as exact, so the tree goes back to {new}."
    yield _rewritten(work, "Take it back", text)


# Parsimony.


@explains(Detail.CONTENDER)
def _contender(work: Work, row: int, size: int, score: float, leads: bool) -> Iterator[Step]:
    scene, (drawn,), seen = work.scene, work.take(Draw.ENTRANT), work.kept.setdefault("seen", [])
    entrant, counted = scene.parents[row], short(scene.problem.sign * score, 6)
    seen.append([entrant.label, scene.fitness(entrant), str(size), counted])
    if leads:
        work.kept["leader"] = len(seen) - 1, entrant
    (place, leader), lines = work.kept["leader"], list(seen)
    penalised = f", so it counts as {counted}" * (score != scene.key(entrant))
    text = (
        f"The index {drawn.whole} falls in {entrant.label}. It has fitness "
        f"{scene.fitness(entrant)} and {count(size, 'node')}{penalised}. {leader.label} "
        f"{'now' if leads else 'still'} leads."
    )
    table = table_of(
        ["row", "fitness", "nodes", "counts as"], len(lines), lines.__getitem__, [place]
    )
    yield work.step(f"{entrant.label} enters", text, lambda: work.figure(table=table), leader)


@explains(Detail.LAYER)
def _layer(work: Work, row: int, layer: int, last: int, repeated: int) -> Iterator[Step]:
    rows = [work.tables.get(Place.SURVIVORS, at) for at in range(work.tables.size(Place.SURVIVORS))]
    scene, victim = work.scene, rows[row]
    text = (
        f"Layer 1 holds the trees that none beats without being larger, layer 2 the same among the "
        f"rest, and so on. {victim.label} is in layer {layer + 1}, and the places run out "
        f"{'among the fitter trees of' if layer == last else 'in'} layer {last + 1}."
    )
    if repeated >= 0:
        text = (
            f"{victim.label} is as fit as {rows[repeated].label} and no smaller, so it is most "
            "likely the same formula. Such trees come last, and no place is left."
        )
    elif layer == len(rows):
        text = f"{victim.label} has the worst fitness there is, and no place is left."

    def figure() -> Figure:
        canvas, ranked = Canvas(), sorted(rows, key=scene.key, reverse=True)
        sizes = [size_of(each.genes) for each in ranked]
        canvas.axes("nodes", "rank by fitness")
        canvas.points(sizes, range(1, len(rows) + 1), 0)
        canvas.points(size_of(victim.genes), ranked.index(victim) + 1, "bad", size=0.9)
        return work.figure(canvases=[canvas])

    yield work.step(f"{victim.label} finds no place", text, figure, victim)
