"""The steps of sharing and clearing: who shares with whom, and who wins a niche."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from engine.compiler.structs import Floats
from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.ellipse import Ellipse
from engine.core.trace import MAX_DETAILS, Stage
from engine.playback.chances import sharing_function
from engine.playback.figures import Figure
from engine.playback.steps.pictures import bars, short, table_of
from engine.playback.steps.ranking import united
from engine.playback.steps.work import Step, Work
from engine.playback.tables import Entry
from engine.simulation.distances import Distances
from engine.support.wording import count, listing

_MOST_EXPLAINED = 12
"""With more rows or niches than this, a stage opens with only some of them."""
_MOST_TERMS = 6
_MOST_BARS = 24
_MOST_TILES = 256


def distance_unit(work: Work) -> str:
    encoding = work.encoding
    if encoding.is_continuous or encoding.variable_bounds:
        return "Each variable's whole range counts as 1."
    return f"That is the share of their {encoding.trait_noun}s that differ."


class _Neighbours:
    """The rows that a stage compares, and the picture of one row's niche among them."""

    def __init__(self, work: Work, entries: Sequence[Entry]) -> None:
        self.work, self.entries = work, entries
        self.values = work.scene.setup.values(str(work.phase.stage))
        self.radius: float = self.values["radius"]
        self.genes = np.array([entry.genes for entry in entries])
        self.copies = np.array([entry.copies for entry in entries])
        self.distances = Distances(work.encoding, self.genes)

    def drawing(self, row: int, marked: Sequence[int], meaning: str) -> Canvas:
        """The radius round a row. The `marked` rows stand out from the others."""
        encoding, label = self.work.encoding, self.entries[row].label
        points, bounds = encoding.variables(self.genes), encoding.variable_bounds
        if points is None or bounds is None or points.shape[1] > 2:
            canvas = self._distance_bars(row, marked)
        else:
            canvas, reach = Canvas(), self.radius * (bounds[1] - bounds[0])
            if points.shape[1] == 1:
                fitness = self.work.scene.problem.sign * np.array([e.score for e in self.entries])
                points = np.column_stack((points[:, 0], fitness))
                canvas.axes("the variable", "fitness")
                known = fitness[np.isfinite(fitness)]
                low, high = (known.min(), known.max()) if len(known) else (0, 0)
                margin = (high - low) / 12 or 1
                box = points[row, 0] - reach[0], low - margin, 2 * reach[0], high - low + 2 * margin
                canvas.rectangle(*box, 0, fill=0.15, edge=1.5)
            else:
                canvas.axes("the first variable", "the second variable")
                canvas.polygon(*Ellipse(points[row], reach).outline(), 0, fill=0.15, width=1.5)
            x, y = points.T
            canvas.points(x, y, "faint")
            canvas.points(x[list(marked)], y[list(marked)], 1, size=0.6)
            canvas.points(x[row], y[row], 0, size=0.9)
            canvas.text(x[row], y[row], f"   {label}", align="left", bold=True)
        canvas.caption(f"The radius round {label}. Orange rows {meaning}.")
        return canvas

    def _distance_bars(self, row: int, marked: Sequence[int]) -> Canvas:
        distances, is_marked = self.distances.from_row(row), {*marked}
        order = np.argsort(distances, kind="stable")[:_MOST_BARS].tolist()
        canvas = bars(
            distances[order],
            lambda place: self.entries[order[place]].label,
            ("rows, from the nearest", f"distance to {self.entries[row].label}"),
            lambda place: 1 if order[place] in is_marked else "faint",
        )
        (left, bottom), (right, top) = canvas.extent()
        canvas.line([left, right], [self.radius] * 2, 0, width=2.5, dashed=True)
        canvas.limits(left, right, bottom, max(top, 1.1 * self.radius))
        return canvas


class Sharing(_Neighbours):
    def __init__(self, work: Work) -> None:
        super().__init__(work, work.scene.parents)
        self.weights, self.counts = work.in_stage(Detail.NICHE_COUNT)[:, 1:3].T

    def opening(self, work: Work, weights_text: str) -> Iterator[Step]:
        alpha = self.values["alpha"]
        ratio = f"d ÷ {self.radius:g}" if alpha == 1 else f"(d ÷ {self.radius:g})^{alpha:g}"
        text = (
            f"An individual at a distance d below the radius, {self.radius:g}, adds 1 − {ratio} to "
            f"a row's niche count. {distance_unit(work)} {weights_text}"
        )
        yield work.step("The sharing function", text, self._function_figure)
        rows, shared = range(len(self.entries)), self.weights / self.counts
        examples = self.weights.argmax(), shared.argmax(), self.counts.argmin()
        for row in rows if len(rows) <= _MOST_EXPLAINED else dict.fromkeys(map(int, examples)):
            yield self.of_row(work, row)
        first, now = (self.entries[int(each.argmax())].label for each in (self.weights, shared))
        text = (
            f"Every weight is divided by its niche count. {first} weighed the most, and "
            f"{'still does' if first == now else f'now {now} does'}. Only selection sees these "
            "weights, and every row keeps its true fitness."
        )
        yield work.step("The shared weights", text, partial(self._weights_figure, shared))

    def of_row(self, work: Work, row: int) -> Step:
        entry, distances = self.entries[row], self.distances.from_row(row)
        adds = self.copies * sharing_function(distances, self.radius, self.values["alpha"])
        near = [n for n in np.argsort(distances, kind="stable").tolist() if adds[n] and n != row]
        own = f"its {entry.copies:,} copies" if entry.copies > 1 else "itself"
        weight, crowd = self.weights[row], self.counts[row]
        text = f"No other row is within the radius of {entry.label}, so it counts only {own}."
        if near:
            terms = [short(adds[each]) for each in (row, *near[:_MOST_TERMS])]
            rest = near[_MOST_TERMS:]
            terms += [short(adds[rest].sum())] * bool(rest)
            text = (
                f"{entry.label} shares with {listing(self.entries[each].label for each in near)}. "
                f"Counting {own} first{f' and the farthest {len(rest)} together' * (len(rest) > 1)}"
                f", its niche count is {' + '.join(terms)} = {short(crowd)}."
            )
        text += f" Its weight becomes {short(weight)} ÷ {short(crowd)} = {short(weight / crowd)}."

        def cells(place: int) -> list[str]:
            other = [row, *near][place]
            copies = str(self.copies[other]) * work.scene.merging
            return [self.entries[other].label, copies, short(distances[other]), short(adds[other])]

        def figure() -> Figure:
            headings, total = ["row", "copies", "distance", "adds"], ["count", "", "", short(crowd)]
            table = table_of(headings, 1 + len(near), cells, [0], [total])
            return work.figure(table=table, canvases=[self.drawing(row, near, "share with it")])

        return work.step(f"{entry.label}'s niche count is {short(crowd, 3)}", text, figure)

    def _function_figure(self) -> Figure:
        canvas, radius = Canvas(), self.radius
        canvas.axes("distance", "what an individual adds")
        x = np.linspace(0, 1.5 * radius, 151)
        canvas.line([radius] * 2, [0, 1], "muted", dashed=True)
        canvas.text(radius, 0.9, f"  radius {radius:g}", align="left")
        canvas.line(x, sharing_function(x, radius, self.values["alpha"]), 0, width=3)
        return self.work.figure(canvases=[canvas])

    def _weights_figure(self, shared: Floats) -> Figure:
        order = np.argsort(-self.weights, kind="stable")

        def cells(place: int) -> list[str]:
            numbers = (each[order[place]] for each in (self.weights, self.counts, shared))
            return [self.entries[order[place]].label, *map(short, numbers)]

        canvas = bars(
            self.weights[order],
            lambda place: self.entries[order[place]].label,
            ("rows, from the best", "weight"),
            lambda _: "border",
        )
        canvas.shapes += bars(shared[order], lambda _: "", ("", ""), lambda _: 0).shapes
        canvas.caption("Grey is the weight before sharing, and blue after it")
        table = table_of(["row", "weight", "niche count", "shared"], len(order), cells)
        return self.work.figure(table=table, canvases=[canvas])


class Clearing(_Neighbours):
    def __init__(self, work: Work) -> None:
        is_selecting = work.phase.stage == Stage.SELECTION
        super().__init__(work, work.scene.parents if is_selecting else united(work))
        self.noted = work.in_stage(Detail.CLEARING)[:, :5]
        self.winners = list(dict.fromkeys(self.noted[:, 0].astype(int).tolist()))
        self.winning = self.copies.copy()
        for _, row, _, _, kept in self.noted.tolist():
            self.winning[int(row)] = kept

    def opening(self, work: Work, weights_text: str) -> Iterator[Step]:
        winners, _, _, had, kept = self.noted.T
        shown = self.winners
        if len(shown) > _MOST_EXPLAINED:
            shown = list(dict.fromkeys([shown[0], *winners[kept < had].astype(int).tolist()]))
        for winner in shown[:_MOST_EXPLAINED]:
            yield self._niche(work, winner)
        cleared, labels = int((self.copies - self.winning).sum()), self._labels(self.winners)
        text = (
            f"Going on from the best to the worst leaves {count(len(self.winners), 'winner')}: "
            f"{labels}. {count(cleared, 'individual is', 'individuals are')} cleared, and "
            f"will weigh nothing on the wheel. Every row keeps its true fitness. {weights_text}"
        )
        yield work.step(f"{count(len(self.winners), 'winner')} in all", text, self._winners_figure)

    def of_row(self, work: Work, row: int) -> Step:
        """The niche that a row wins, or the one in which it was cleared."""
        return self._niche(work, int(self.noted[self.noted[:, 1] == row][-1, 0]), row)

    def elimination(self, work: Work, victim: Entry) -> Iterator[Step]:
        yield self.of_row(work, victim.row)
        size, winners = work.scene.setup["population.size"], len(self.winners)
        text = f"There are {count(winners, 'winner')} and {count(size, 'place')}. "
        if self.winning[victim.row]:
            text += f"The best winners fill them, and {victim.label} is not among those."
        elif winners >= size:
            text += f"No place is left for a cleared row such as {victim.label}."
        else:
            text += (
                f"The best {size - winners:,} of the cleared rows take the rest. With fitness "
                f"{work.scene.fitness(victim)}, {victim.label} is not among them."
            )
        figure = partial(self._winners_figure, victim.row)
        yield work.step(f"{victim.label} gets no place", text, figure, victim)

    def _labels(self, rows: Sequence[int]) -> str:
        return listing(self.entries[row].label for row in rows)

    def _niche(self, work: Work, winner: int, lit: int | None = None) -> Step:
        scene, entry, capacity = work.scene, self.entries[winner], self.values["capacity"]
        _, rows, distances, had, kept = self.noted[self.noted[:, 0] == winner].T
        members, cleared = rows.astype(int).tolist(), rows[kept == 0].astype(int).tolist()
        subject = winner if lit is None else lit
        text = (
            f"{entry.label}, of fitness {scene.fitness(entry)}, is the best row left, so it wins a "
            f"niche with room for {count(capacity, 'individual')}. Its radius, {self.radius:g}, "
            f"holds {count(len(members) - 1, 'rival') if len(members) > 1 else 'no rival'}."
        )
        for row, before, after in zip(members, had, kept, strict=True):
            if 0 < after < before:
                text += f" {self.entries[row].label} wins with {after:.0f} of {before:.0f} copies."
            elif after and row != winner:
                text += f" {self.entries[row].label} has a place too." * (capacity <= _MOST_TERMS)
        if cleared:
            text += f" It clears {self._labels(cleared)}."
        if subject in cleared:
            gap = short(distances[members.index(subject)])
            text += f" {self.entries[subject].label} is at a distance of {gap}."

        def cells(place: int) -> list[str]:
            member = self.entries[members[place]]
            partly = f"{kept[place]:.0f} of {had[place]:.0f} win"
            fate = "cleared" if not kept[place] else "wins" if kept[place] == had[place] else partly
            return [member.label, scene.marked_fitness(member), short(distances[place]), fate]

        def figure() -> Figure:
            headings, focus = ["row", "fitness", "distance", "fate"], members.index(subject)
            table = table_of(headings, len(members), cells, [focus])
            return work.figure(table=table, canvases=[self.drawing(winner, cleared, "are cleared")])

        title = f"clears {count(len(cleared), 'row')}" if cleared else "wins a niche"
        return work.step(f"{entry.label} {title}", text, figure)

    def _winners_figure(self, lit: int | None = None) -> Figure:
        scene = self.work.scene
        order = np.argsort([-scene.key(entry) for entry in self.entries], kind="stable").tolist()
        canvas, across = Canvas(), max(4, round(min(len(order), _MOST_TILES) ** 0.5))
        for place, row in enumerate(order[:_MOST_TILES]):
            line, left = divmod(place, across)
            ink, fill = (0, 1.0) if self.winning[row] else ("faint", 0.2)
            ink, fill = ("changed", 1.0) if row == lit else (ink, fill)
            canvas.rectangle(2 * left, -line, 2, 1, ink, text=self.entries[row].label, fill=fill)
        canvas.caption("The rows from the best down. Winners are blue.")

        def cells(place: int) -> list[str]:
            entry = self.entries[self.winners[place]]
            return [entry.label, scene.marked_fitness(entry)]

        table = table_of(["winner", "fitness"], len(self.winners), cells)
        return self.work.figure(table=table, canvases=[canvas])


def niches_of(work: Work) -> Sharing | Clearing | None:
    """What the event's stage noted about niches. A huge population's are not noted whole."""
    counted, cleared = (len(work.in_stage(kind)) for kind in (Detail.NICHE_COUNT, Detail.CLEARING))
    if counted == len(work.scene.parents):
        return work.once_a_stage(Sharing)
    return work.once_a_stage(Clearing) if 0 < cleared < MAX_DETAILS - 1 else None
