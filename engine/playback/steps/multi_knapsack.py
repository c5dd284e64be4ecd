"""The repair of a multidimensional knapsack, item by item."""

from collections.abc import Iterator

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.playback.figures import Figure
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.work import Step, Work, explains
from engine.problems.knapsack import MultiKnapsack


@explains(Detail.PRICED_ITEM)
def _priced_item(work: Work, item: int, packs: bool, rank: int) -> Iterator[Step]:
    problem, before = work.scene.problem, work.children[0]
    assert isinstance(problem, MultiKnapsack)
    items, loads = problem.items, problem.loads
    work.write(0, item, packs)
    after, name, costs = work.children[0], items.name(item), loads.costs / loads.value_scale
    worth = f"with value {short(items.values[item], 6)} for cost {short(costs[item])}"
    cost = "An item's cost is the sum of its weights, each at the price of its dimension."
    if packs:
        text = f"Everything fits. Of the other items that would fit too, {name} (bit {item}) is "
        text += f"worth most for its cost, {worth}, so it is packed. {cost}"
    else:
        over = problem.overloaded(before == 1)[0]
        load, capacity = problem.totals(before == 1)[1][over], items.capacities[over]
        text = (
            f"{items.heading(over)} comes to {short(load, 9)}, which is over its capacity of "
            f"{short(capacity, 9)}. Of the packed items, {name} (bit {item}) is worth least for "
            f"its cost, {worth}, so it is dropped. {cost}"
        )

    def cells(place: int) -> list[str]:
        each = int(loads.ranked_items[place])
        state = ("packed" if packs else "dropped") if each == item else ("out", "in")[after[each]]
        ratio = short(items.values[each] / costs[each], 3) if costs[each] else "∞"
        return [
            items.name(each)[:16],
            short(items.values[each], 6),
            short(costs[each]),
            ratio,
            state,
        ]

    def figure() -> Figure:
        problem.draw(work.encoding.pack(after), canvas := Canvas())
        table = table_of(["item", "value", "cost", "ratio", ""], len(after), cells, [rank])
        strips = [work.strip(0, after, changed=after != before)]
        return work.figure(("", strips), table=table, canvases=[canvas])

    yield work.step(f"{'Pack' if packs else 'Drop'} {name}", text, figure)
