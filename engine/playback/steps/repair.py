"""The repair of a knapsack, item by item."""

from collections.abc import Iterator

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.playback.figures import Figure
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.work import Genes, Step, Work, explains
from engine.problems.knapsack.problem import Knapsack

_DRAWN_ITEMS = 80


def _load(problem: Knapsack, before: Genes, item: int, packs: bool) -> Canvas:
    """The packed items end to end, best first, before the step and after it."""
    canvas, order, weights = Canvas(), problem.whole.order, problem.weights
    others = order[(before[order] == 1) & (order != item)]
    total, capacity = weights[others].sum(), problem.capacity
    for bottom, name, has_item in ((1.4, "before", not packs), (0.0, "after", packs)):
        canvas.text(0, bottom + 0.5, f"{name}  ", "muted", align="right")
        if len(others) > _DRAWN_ITEMS:
            canvas.rectangle(0, bottom, total, 1, 0, text=f"{len(others):,} items", fill=0.4)
        else:
            for each, end in zip(others.tolist(), np.cumsum(weights[others]), strict=True):
                width, name = weights[each], problem.items.name(each)
                canvas.rectangle(end - width, bottom, width, 1, 0, fill=0.4, tip=name)
        if has_item:
            canvas.rectangle(total, bottom, weights[item], 1, "changed", edge=1)
    canvas.line([capacity, capacity], [-0.3, 2.7], "bad", width=2.5)
    canvas.text(capacity, 3, f"capacity {short(capacity, 6)}", "bad", align="right", bold=True)
    end = max(capacity, total + weights[item]) or 1
    canvas.stretch()
    canvas.limits(-0.22 * end, 1.03 * end, -1, 3.8)
    return canvas


@explains(Detail.ITEM)
def _item(work: Work, item: int, packs: bool, room: float, rank: int) -> Iterator[Step]:
    problem, before = work.scene.problem, work.children[0]
    assert isinstance(problem, Knapsack)
    work.write(0, item, packs)
    after, name, weight = work.children[0], problem.items.name(item), problem.weights[item]
    load = (problem.whole.capacity - room) / problem.whole.weight_scale
    old = short(load - weight if packs else load + weight, 9)
    worth = f"value {short(problem.values[item], 6)} for weight {short(weight, 6)}"
    capacity = short(problem.capacity, 9)
    text = (
        f"The load, {old}, is over the capacity of {capacity}. Of the packed items, {name} (bit "
        f"{item}) is worth least for its weight, with {worth}, so it is dropped: {old} − "
    )
    if packs:
        text = (
            f"The load, {old}, leaves room under the capacity of {capacity}. Of the items that "
            f"fit, {name} (bit {item}) is worth most for its weight, with {worth}, so it is "
            f"packed: {old} + "
        )

    def cells(place: int) -> list[str]:
        each = int(problem.whole.order[place])
        value, heavy = problem.values[each], problem.weights[each]
        state = ("packed" if packs else "dropped") if each == item else ("out", "in")[after[each]]
        ratio = short(value / heavy, 3) if heavy else "∞"
        return [problem.items.name(each)[:16], short(value, 6), short(heavy, 6), ratio, state]

    def figure() -> Figure:
        table = table_of(["item", "value", "weight", "ratio", ""], len(after), cells, [rank])
        strips = [work.strip(0, after, changed=after != before)]
        return work.figure(
            ("", strips), table=table, canvases=[_load(problem, before, item, packs)]
        )

    title = f"{'Pack' if packs else 'Drop'} {name}"
    yield work.step(title, f"{text}{short(weight, 9)} = {short(load, 9)}.", figure)
