"""What one genotype means, and how fit it is."""

from collections.abc import Iterator

import numpy as np

from engine.core.canvas import Canvas
from engine.encodings.bits import Bits
from engine.encodings.trees import Tree
from engine.encodings.trees.drawing import draw_tree
from engine.encodings.trees.encoding import Trees
from engine.playback.events.evaluation import Evaluation
from engine.playback.figures import NumberTable
from engine.playback.steps.work import Step
from engine.playback.tables import Entry
from engine.problems.building_blocks import Trap, trap_score
from engine.problems.knapsack.problem import Knapsack
from engine.problems.regression.problem import Regression
from engine.problems.tours.problem import Salesman
from engine.teaching.exercises.answers import real, shown, whole
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.sample import Sample, across, added, label, numbers, table

_NODES = range(5, 16)
"""A smaller tree is trivial, and a larger one is too much to work out by hand."""
_MOST_CASES = 8


def _individual(sample: Sample) -> tuple[Entry, dict[str, Value]]:
    entry = sample.pick(sample.parents)
    need(np.ptp(sample.encoding.unpack(entry.genes)) > 0, "all the genes are equal")
    return entry, {"genotype": sample.genotype(entry.genes), "fitness": sample.fitness(entry)}


def _verdict(sample: Sample, entry: Entry) -> Step:
    meaning = sample.problem.phenotype(entry.genes)
    text = f"The genotype stands for {meaning}. " * bool(meaning) + sample.scene.its_fitness(entry)
    return sample.step("The fitness", f"{text}.", entry)


@kind
def individual(sample: Sample) -> Case:
    """One row of any problem."""
    entry, values = _individual(sample)
    if sample.problem.is_constrained:
        need(entry.violation > 0, "the row is feasible")
        values["violation"] = numbers([entry.violation], sample.encoding.is_continuous)
        if sample.setup["problem"].get("constraint_handling") == "penalty":
            values["penalised"] = real(sample.problem.sign * sample.scene.key(entry))

    def working() -> Iterator[Step]:
        yield _verdict(sample, entry)
        if "violation" in values:
            text = "Each broken constraint adds the amount by which its two sides miss each other."
            yield sample.step(
                "The violation", f"{text} That gives {shown(entry.violation)}.", entry
            )
        if "penalised" in values:
            cost, sign = sample.setup["problem.constraint_penalty"], "−+"[sample.problem.sign < 0]
            text = (
                f"The penalty makes the fitness worse: {shown(sample.fitness_of(entry))} {sign} "
                f"{cost:g} × {shown(entry.violation)} = "
                f"{shown(sample.problem.sign * sample.scene.key(entry))}."
            )
            yield sample.step("The penalty", text, entry)

    return Case(values, working)


@kind
def decoding(sample: Sample) -> Case:
    """Bits that spell one number in binary."""
    encoding = sample.encoding
    is_plain = len(getattr(encoding, "widths", [0])) == 1 and not getattr(encoding, "gray", False)
    need(isinstance(encoding, Bits) and is_plain, "this kind needs one number in binary")
    entry, values = _individual(sample)
    bits, point = encoding.text(entry.genes), encoding.variables(entry.genes)
    worth = [1 << place for place in reversed(range(len(bits)))]
    ones = [place for place, bit in enumerate(bits) if bit == "1"]
    values["integer"] = whole(integer := int(bits, 2))
    if point is not None:
        values["value"] = real(point[0])

    def working() -> Iterator[Step]:
        text = (
            "The last bit is worth 1, and each bit is worth twice the one after it. Adding up "
            f"what the ones are worth gives {added(worth[place] for place in ones)} = {integer}."
        )
        yield sample.step("Read the bits", text, table=across(table(bit=bits, worth=worth)))
        if point is not None and encoding.variable_bounds:
            (low,), (high,) = encoding.variable_bounds
            top = 2 * worth[0] - 1
            text = (
                f"The integers from 0 to {top} are spread evenly from {low:g} to {high:g}. So the "
                f"value is {low:g} + {high - low:g} × {integer} ÷ {top} = {shown(point[0])}."
            )
            yield sample.step("Scale it", text, entry)
        if sample.asked == "fitness":
            yield _verdict(sample, entry)

    return Case(values, working)


@kind
def population(sample: Sample) -> Case:
    """The fitness of every row."""
    rows = sample.parents
    best, *others = sorted(rows, key=sample.scene.key, reverse=True)
    need(others and shown(others[0].score) != shown(best.score), "rows tie for the best fitness")
    each = [sample.fitness_of(row) for row in rows for _ in range(row.copies)]
    total, mean = sum(each), sum(each) / len(each)
    values: dict[str, Value] = {
        "genotypes": sample.table(rows, without="fitness violation"),
        "parents": sample.table(rows),
        "fitnesses": sample.fitness(*rows),
        "total": numbers([total], sample.encoding.is_continuous),
        "mean": real(mean),
        "best": label(best, rows),
    }

    def working() -> Iterator[Step]:
        yield from (_verdict(sample, row) for row in rows)
        text = (
            f"The total is {added(each)} = {shown(total)}, so the mean is {shown(total)} ÷ "
            f"{len(each)} = {shown(mean)}. The best row is {best.label}."
        )
        yield sample.step("Add them up", text, table=sample.table(rows))

    return Case(values, working)


@kind
def knapsack(sample: Sample) -> Case:
    """A selection of items."""
    problem = sample.problem_as(Knapsack, "a knapsack with one weight")
    entry, values = _individual(sample)
    taken = problem.taken(entry.genes)
    need(taken.sum() > 1, "fewer than two items are taken")
    value, weight = problem.totals(taken)
    items = {"item": range(len(taken)), "value": problem.values, "weight": problem.weights}
    values |= {
        "items": across(table((), **items)),
        "capacity": shown(problem.capacity),
        "value": numbers([value]),
        "weight": numbers([weight]),
        "totals": numbers([value, weight]),
    }
    text = (
        f"Each 1 takes its item. The values add up to {added(problem.values[taken])} = "
        f"{shown(value)}, and the weights to {added(problem.weights[taken])} = {shown(weight)}."
    )
    lit = table(np.flatnonzero(taken).tolist(), **items)
    return Case(values, lambda: [sample.step("Add up the items", text, entry, table=lit)])


@kind
def trap(sample: Sample) -> Case:
    """Blocks of bits, of which one is full and one is not."""
    problem = sample.problem_as(Trap, "the problem trap")
    entry, values = _individual(sample)
    bits, size = sample.encoding.text(entry.genes), problem.block_size
    blocks = [bits[start : start + size] for start in range(0, len(bits), size)]
    need("1" * size in blocks, "no block is full")
    ones = [block.count("1") for block in blocks]
    scores = [trap_score(each, size) for each in ones]
    values |= {"blocks": " ".join(blocks), "scores": whole(*scores)}
    text = (
        f"A full block scores {size}, and any other {size - 1} less its ones. The fitness is "
        f"{added(scores)} = {sample.scene.fitness(entry)}."
    )
    sums = table(block=blocks, ones=ones, score=scores)
    return Case(values, lambda: [sample.step("Block by block", text, entry, table=sums)])


@kind
def tour(sample: Sample) -> Case:
    """A round trip, with the table of distances."""
    problem = sample.problem_as(Salesman, "the problem tsp")
    entry, values = _individual(sample)
    matrix, starts = problem.cities.matrix(), entry.genes
    rows = [[str(city), *map(shown, row)] for city, row in enumerate(matrix)]
    values["distances"] = NumberTable(["from \\ to", *map(str, range(len(rows)))], rows)
    ends = np.roll(starts, -1)
    legs = table(start=starts, end=ends, distance=matrix[starts, ends])
    text = (
        "The last edge leads back to the start. The length is "
        f"{added(matrix[starts, ends])} = {sample.scene.fitness(entry)}."
    )
    return Case(values, lambda: [sample.step("Edge by edge", text, entry, table=legs)])


def tree_picture(tree: Tree, caption: str = "", cut: int | None = None) -> Canvas:
    canvas = Canvas()
    canvas.caption(caption)
    marked = None if cut is None else dict.fromkeys(range(cut, cut + [*tree][cut].size), 0)
    draw_tree(tree, canvas, marked, cut=cut)
    return canvas


def tree_of(sample: Sample, entry: Entry) -> Tree:
    need(isinstance(sample.encoding, Trees), "this kind needs a problem of trees")
    tree: Tree = sample.encoding.decode(entry.genes)
    need(tree.size in _NODES, f"a tree has fewer than {_NODES[0]} nodes, or over {_NODES[-1]}")
    return tree


@kind
def tree(sample: Sample) -> Case:
    """The shape of one tree."""
    entry = sample.pick(sample.parents)
    whole_tree = tree_of(sample, entry)
    size, depth = whole_tree.size, whole_tree.depth
    leaves = sum(not node.children for node in whole_tree)
    values: dict[str, Value] = {
        "genotype": sample.genotype(entry.genes),
        "picture": tree_picture(whole_tree),
        "size": whole(size),
        "depth": whole(depth),
        "shape": whole(size, leaves, depth),
    }
    text = (
        f"The tree has {size} nodes, of which {leaves} are leaves. The longest way from the root "
        f"down to a leaf has {depth} edges, and that is the depth."
    )
    return Case(values, lambda: [sample.step("Count", text, canvases=[values["picture"]])])


@kind
def regression(sample: Sample) -> Case:
    """A formula's error on a small table."""
    problem = sample.problem_as(Regression, "the problem regression")
    event = sample.pick(sample.events(Evaluation), "no child is evaluated")
    entry, data, rows = event.entry, problem.table, np.sort(problem.training)
    need(len(rows) <= _MOST_CASES, f"the table has more than {_MOST_CASES} training rows")
    picture, outputs = tree_picture(tree_of(sample, entry)), problem.predictions(entry.genes, rows)
    need(np.ptp(outputs) > 0, "the formula is constant")
    columns = [*data.inputs[:, rows], data.target[rows]]
    is_exact = all(float(shown(value)) == value for column in columns for value in column)
    need(is_exact, "the table's numbers have too many digits to quote")
    lines = [[*map(shown, line)] for line in zip(*columns, strict=True)]
    values: dict[str, Value] = {
        "genotype": sample.genotype(entry.genes),
        "picture": picture,
        "data": NumberTable([*data.names[: len(data.inputs)], "wanted"], lines),
        "outputs": numbers(outputs),
        "fitness": real(sample.fitness_of(entry)),
    }
    return Case(values, lambda: sample.steps(event))
