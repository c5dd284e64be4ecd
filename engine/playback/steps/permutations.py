"""The steps of crossover and mutation in orderings."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.figures import Figure, NumberTable, Tally
from engine.playback.steps.boxes import BLANK, CHANGED, REPEATED, Arrow, Boxes, boxes_figure
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.pictures import table_of
from engine.playback.steps.tours import tour_figure
from engine.playback.steps.work import Genes, Step, Work, explains
from engine.support.wording import count, listing, noun_for


def parent_boxes(work: Work, first: int = 0) -> list[Boxes]:
    return [
        Boxes(work.sources[side].label, work.parents[side], np.full(work.encoding.length, side))
        for side in (first, 1 - first)
    ]


@explains(Detail.SEGMENT)
def _segment(work: Work, start: int, end: int) -> Iterator[Step]:
    one, other = work.take(Draw.CUT)
    work.kept["cuts"] = cuts = start, end
    held = f"holds positions {start} to {end - 1}"
    if end - start < 2:
        held = f"holds only position {start}" if end > start else "is empty"
    text = (
        f"Two cuts {one.range_text} are drawn: {one.whole} and {other.whole}. The segment between "
        f"them {held}."
    )
    yield work.step(
        f"Cuts at {start} and {end}", text, lambda: boxes_figure(work, parent_boxes(work), cuts)
    )


# Order crossover.


@explains(Detail.KEEP_SEGMENT)
def _keep_segment(work: Work, side: int, start: int, end: int) -> Iterator[Step]:
    inks, length = np.full(work.encoding.length, BLANK), work.encoding.length
    inks[start:end] = side
    work.kept |= {"inks": inks, "read": end}
    own, donor = work.sources[side].label, work.sources[1 - side].label
    order = np.roll(work.parents[1 - side], -end)
    text = (
        f"{work.labels[side]} keeps the segment of {own}. Its other genes will come in {donor}'s "
        f"order, read from position {end % length} on and round the end: {listing(order)}."
    )
    rows = [*parent_boxes(work, side), Boxes(work.labels[side], work.children[side], inks)]
    yield work.step(
        f"{work.labels[side]} keeps its segment",
        text,
        lambda: boxes_figure(work, rows, (start, end)),
    )


@explains(Detail.FILL)
def _fill(work: Work, side: int, position: int, gene: int) -> Iterator[Step]:
    donor, length, cuts = work.parents[1 - side], work.encoding.length, work.kept["cuts"]
    passed, read = [], work.kept["read"]
    while donor[read % length] != gene:
        passed.append(donor[read % length])
        read += 1
    inks = work.kept["inks"].copy()
    inks[position] = 1 - side
    work.kept |= {"inks": inks, "read": read + 1}
    work.write(side, position, gene)
    child, label = work.children[side], work.labels[side]
    skipped = f"{listing(passed)} {noun_for(len(passed), 'is', 'are')} in the segment already. "
    text = (
        f"{skipped * bool(passed)}The next gene of {work.sources[1 - side].label} that {label} "
        f"lacks is {gene}. It takes the next free position, {position}."
    )

    def figure() -> Figure:
        rows = [*parent_boxes(work, side), Boxes(label, child, inks).marked([position], CHANGED)]
        return boxes_figure(work, rows, cuts, [Arrow(1, read % length, 2, position)])

    yield work.step(f"{gene} goes to position {position}", text, figure)


# Partially mapped crossover.


def _mapping_table(work: Work) -> NumberTable:
    (start, end), (first, second) = work.kept["cuts"], work.parents
    return table_of(
        ["position", "mapping"],
        end - start,
        lambda row: [str(start + row), f"{first[start + row]} ↔ {second[start + row]}"],
    )


def _mapped_child(work: Work, side: int, genes: Genes) -> Boxes:
    """A child whose genes outside the segment are marked while they repeat one inside it."""
    start, end = work.kept["cuts"]
    inks = np.where(genes == work.parents[side], side, 2)
    inks[np.isin(genes, genes[start:end])] = REPEATED
    inks[start:end] = 1 - side
    return Boxes(work.labels[side], genes, inks)


@explains(Detail.MAPPING)
def _mapping(work: Work, start: int, end: int) -> Iterator[Step]:
    first, second = (parent[start:end] for parent in work.parents)
    pairs = listing(f"{one} ↔ {other}" for one, other in zip(first, second, strict=True))
    links = [Arrow(0, position, 1, position) for position in range(start, end)]
    yield work.step(
        "The mapping",
        f"The genes that face each other in the segment form the mapping: {pairs or 'none'}.",
        lambda: boxes_figure(work, parent_boxes(work), (start, end), links, _mapping_table(work)),
    )
    work.write(0, np.arange(start, end), second)
    work.write(1, np.arange(start, end), first)
    children, repeats = work.children, [np.setdiff1d(second, first), np.setdiff1d(first, second)]
    text = "The children swap segments. Both segments hold the same genes, so none is repeated."
    if len(repeats[0]):
        text = (
            f"The children swap segments. Now {work.labels[0]} has {listing(repeats[0])} twice, "
            f"and {work.labels[1]} has {listing(repeats[1])} twice. The red ones must be replaced."
        )

    def figure() -> Figure:
        rows = parent_boxes(work) + [_mapped_child(work, side, children[side]) for side in range(2)]
        return boxes_figure(work, rows, (start, end), table=_mapping_table(work))

    yield work.step("Swap the segments", text, figure)


@explains(Detail.MAPPED)
def _mapped(work: Work, side: int, position: int, gene: int) -> Iterator[Step]:
    (start, end), own, other = work.kept["cuts"], work.parents[side], work.parents[1 - side]
    if ("places", side) not in work.kept:
        work.kept["places", side] = dict(
            zip(other[start:end].tolist(), range(start, end), strict=True)
        )
    places, chain, links = work.kept["places", side], [int(own[position])], []
    while chain[-1] in places:
        links.append(places[chain[-1]])
        chain.append(int(own[links[-1]]))
    work.write(side, position, gene)
    child, label, path = work.children[side], work.labels[side], " → ".join(map(str, chain))
    again = f" It goes on past {listing(chain[1:-1])}, which the segment also has." * (
        len(chain) > 2
    )
    text = (
        f"The {chain[0]} at position {position} of {label} is in its segment too, so the mapping "
        f"is followed: {path}.{again} The segment lacks {gene}, so {gene} takes the position."
    )

    def figure() -> Figure:
        mine, theirs = parent_boxes(work, side)
        rows = [
            theirs.faded_outside(links),
            mine.faded_outside([position, *links]),
            _mapped_child(work, side, child).marked([position], CHANGED),
        ]
        arrows = [Arrow(0, link, 1, link, str(turn)) for turn, link in enumerate(links, 1)]
        arrows.append(Arrow(1, links[-1], 2, position))

        def cells(turn: int) -> list[str]:
            fate = "free" if turn == len(links) - 1 else "taken"
            return [str(turn + 1), f"{chain[turn]} → {chain[turn + 1]}", fate]

        table = table_of(["arrow", "mapping", "it is"], len(links), cells, [len(links) - 1])
        return boxes_figure(work, rows, (start, end), arrows, table)

    yield work.step(f"{label}: {path}", text, figure)


# Cycle crossover.


@explains(Detail.CYCLE)
def _cycle(work: Work, swapping: bool) -> Iterator[Step]:
    positions = [int(link[0]) for link in work.take_details(Detail.CYCLE_LINK)]
    first, second = work.parents
    inks = work.kept.get("inks", np.where(first == second, 2, BLANK)).copy()
    inks[positions] = swapping
    number = work.kept.get("cycles", 0) + 1
    work.kept |= {"inks": inks, "cycles": number}
    if swapping:
        work.write(0, positions, second[positions])
        work.write(1, positions, first[positions])
    children, (top, bottom) = work.children, (entry.label for entry in work.sources)
    text = (
        f"Cycle {number} starts at position {positions[0]}. Read {bottom}'s gene there, find it in "
        f"{top}, and so on until the start comes round: positions {listing(positions)}. Cycles "
        f"are kept and swapped in turn, so this one is {'swapped' if swapping else 'kept'}."
    )

    def figure() -> Figure:
        theirs = np.where((inks == 0) | (inks == 1), 1 - inks, inks)
        rows = [each.marked(positions, CHANGED) for each in parent_boxes(work)]
        rows += [
            Boxes(work.labels[0], children[0], inks),
            Boxes(work.labels[1], children[1], theirs),
        ]
        following = [*positions[1:], positions[0]]
        arrows = [
            Arrow(1, here, 0, there) for here, there in zip(positions, following, strict=True)
        ]
        return boxes_figure(work, rows, arrows=arrows)

    yield work.step(f"Cycle {number} is {'swapped' if swapping else 'kept'}", text, figure)


# Edge recombination.


def _edge_figure(work: Work, side: int, path: Genes, candidates: Sequence[int]) -> Figure:
    """The table lists the unused genes, and the one that the child is leaving."""
    length, current = work.encoding.length, int(path[-2] if len(path) > 1 else path[0])
    neighbours = np.empty((length, 4), int)
    for number, parent in enumerate(work.parents):
        neighbours[parent, 2 * number] = np.roll(parent, 1)
        neighbours[parent, 2 * number + 1] = np.roll(parent, -1)
    used = set(path[: max(1, len(path) - 1)].tolist())
    genes = [gene for gene in range(length) if gene == current or gene not in used]

    def cells(row: int) -> list[str]:
        around = neighbours[genes[row]].tolist()
        left = sorted(set(around) - used)
        listed = "  ".join(f"{gene}{'*' * (around.count(gene) > 1)}" for gene in left)
        return [str(genes[row]), listed or "none", str(len(left))]

    lit = [genes.index(gene) for gene in (current, *candidates)]
    table = table_of(["gene", "neighbours (* in both)", "left"], len(genes), cells, lit)
    inks = np.where(np.arange(length) < len(path), 2, BLANK)
    child = Boxes(work.labels[side], np.resize(path, length), inks).marked([len(path) - 1], CHANGED)
    parents = [
        each.marked(np.flatnonzero(each.genes == current), CHANGED) for each in parent_boxes(work)
    ]
    return boxes_figure(work, [*parents, child], table=table)


@explains(Detail.EDGE_TABLE)
def _edge_table(work: Work, side: int) -> Iterator[Step]:
    path, label = work.children[side][:1], work.labels[side]
    text = (
        "The edge table lists each gene's neighbours in the two parents, read as rings. "
        f"{label} starts at {path[0]}, the first gene of {work.sources[side].label}, which is "
        "struck from every list."
    )
    yield work.step(
        f"{label} starts at {path[0]}", text, lambda: _edge_figure(work, side, path, ())
    )


@explains(Detail.EDGE)
def _edge(work: Work, side: int, position: int, gene: int) -> Iterator[Step]:
    candidates = [[*map(int, each[:4])] for each in work.take_details(Detail.CANDIDATE)]
    child, lots = work.children[side], work.take(Draw.LOT)
    costs = [0 if shared else 1 + left for _, shared, left, _ in candidates]
    tied = [each for each, cost in zip(candidates, costs, strict=True) if cost == min(costs)]
    genes, current = [each[0] for each in candidates], child[position - 1]
    if not lots:
        [drawn] = work.take(Draw.VALUE)
        why = (
            f"{current} has no neighbour left. The unused genes are {listing(child[position:])}, "
            f"and number {drawn.whole} of them, counting from 0, is drawn."
        )
    elif len(genes) == 1:
        why = f"{current} has only one neighbour left."
    else:
        names, verb = listing(each[0] for each in tied), noun_for(len(tied), "has", "have")
        reason = f"the fewest neighbours left, {tied[0][2]}"
        reason = "that edge in both parents" if tied[0][1] else reason
        why = f"{current} has the neighbours {listing(genes)}, and {names} {verb} {reason}."
        if len(tied) > 1:
            why += f" They draw the lots {listing(each[3] for each in tied)}, and the lowest wins."
    place = int(np.argmax(child == gene))
    work.write(side, [place, position], [child[position], gene])
    path = work.children[side][: position + 1]
    yield work.step(
        f"{work.labels[side]}: {current} → {gene}",
        f"{why} So {gene} comes next in {work.labels[side]}.",
        lambda: _edge_figure(work, side, path, genes),
    )


# Mutation.


@explains(Draw.MOVE)
def _move(work: Work, drawn: Drawn) -> Iterator[Step]:
    moves = "a swap", "an insertion", "an inversion"
    move = moves[drawn.whole]
    yield work.step(
        f"The move is {move}",
        f"A number {drawn.range_text} is drawn: {drawn.whole}. The numbers stand for "
        f"{listing(moves)}, so this move is {move}.",
        lambda: work.figure(tallies=[Tally(str(drawn.whole), move)]),
    )


def _rearranged(work: Work, title: str, effect: str, targets: Genes, sources: Genes) -> Step:
    """The step in which the genes at `sources` move to `targets`."""
    one, other = work.take(Draw.POSITION)
    before, label = work.children[0], work.labels[0]
    work.write(0, targets, before[sources])
    after = work.children[0]

    def figure() -> Figure:
        if drawing := tour_figure(work, before, after):
            return drawing
        old = Boxes("before", before, np.zeros(len(before), int)).marked(targets, CHANGED)
        arrows = [Arrow(0, here, 1, there) for here, there in zip(sources, targets, strict=True)]
        return boxes_figure(work, [old, Boxes(label, after, old.inks)], arrows=arrows)

    drawn = f"Two positions {one.range_text} are drawn: {one.whole} and {other.whole}."
    return work.step(title, f"{drawn} {effect}", figure)


@explains(Detail.SWAP)
def _swap(work: Work, first: int, second: int) -> Iterator[Step]:
    genes, places = work.children[0], np.array([first, second])
    effect = f"Their genes, {genes[first]} and {genes[second]}, change places."
    yield _rearranged(work, f"Swap {first} and {second}", effect, places, places[::-1])


@explains(Detail.INSERTION)
def _insertion(work: Work, source: int, target: int) -> Iterator[Step]:
    places = np.arange(min(source, target), max(source, target) + 1)
    effect = (
        f"The gene {work.children[0][source]} moves from the first to the second, which shifts "
        f"{count(len(places) - 1, 'other')} along by one."
    )
    sources = np.roll(places, -1 if source < target else 1)
    yield _rearranged(work, f"Move {source} to {target}", effect, places, sources)


@explains(Detail.INVERSION)
def _inversion(work: Work, first: int, last: int) -> Iterator[Step]:
    places = np.arange(first, last + 1)
    effect = f"The genes from position {first} to {last} are reversed."
    yield _rearranged(work, f"Reverse {first} to {last}", effect, places, places[::-1])
