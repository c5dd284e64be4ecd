"""The schema theorem's sum for one generation, beside a picture of the schema."""

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.core.canvas import Canvas
from engine.core.encoding import ANY, Encoding
from engine.debugging.over_time import Survey
from engine.debugging.schema_theorem import Prediction, obstacles
from engine.playback.figures import NumberTable
from engine.simulation.schema import Schema
from engine.support.wording import number
from muga_gui.views.number_table import NumberTableView
from muga_gui.widgets.canvas_view import CanvasView
from muga_gui.widgets.layout import column, fill, label, row

_MOST_BOXES = 64


def schema_drawing(schema: Schema, encoding: Encoding) -> Canvas:
    """The genes as boxes, with a bracket from the first fixed one to the last."""
    canvas, length, fixed = Canvas(), encoding.length, schema.positions
    canvas.stretch()
    canvas.limits(-0.01 * length, 1.01 * length, -1.5, 2.2)
    if length <= _MOST_BOXES:
        genes = encoding.split(encoding.text(schema.value))
        for position in range(length):
            if position in fixed:
                text = "…" if schema.ranges is not None else genes[position].rpartition("=")[2]
                canvas.rectangle(position, 0, 1, 1, "accent", text=text)
            else:
                canvas.rectangle(position, 0, 1, 1, "faint", text=ANY, fill=0.2)
    else:
        canvas.rectangle(0, 0, length, 1, "faint", fill=0.2)
        feet = np.column_stack((fixed + 0.5, np.zeros(len(fixed))))[:: 1 + len(fixed) // 1000]
        canvas.segments(feet, feet + np.array([0, 1]), "accent", width=2)
    if schema.order:
        first, last = fixed[[0, -1]] + 0.5
        canvas.line([first, first, last, last], [-0.1, -0.4, -0.4, -0.1], width=2)
    canvas.text(0, 1.6, f"Order {schema.order:,}: the genes that are fixed", align="left")
    text = f"Defining length {schema.defining_length:,}: from the first of them to the last"
    canvas.text(0, -1, text, align="left")
    return canvas


def _table(prediction: Prediction, generation: int, observed: int | None) -> NumberTable:
    factors = {
        "× selection": prediction.selection,
        "× survives crossover": prediction.crossover,
        "× survives mutation": prediction.mutation,
    }
    rows = [[f"count in generation {generation:,}", "", f"{prediction.count:,}"]]
    rows += [[name, each.working, number(each.value, 4)] for name, each in factors.items()]
    rows += [["− places of elites", "", f"{prediction.elites:,}"]] * bool(prediction.elites)
    totals = [[f"lower bound for {generation + 1:,}", "", number(prediction.bound, 4)]]
    if observed is not None:
        totals.append([f"observed in {generation + 1:,}", "", f"{observed:,}"])
    return NumberTable(["", "working", "value"], rows, (), totals)


class SchemaWorking(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.drawing, self.table, self.text = CanvasView(), NumberTableView(), label(wrap=True)
        self.drawing.setAccessibleName("The schema")
        self.table.setAccessibleName("The schema theorem's sum")
        fill(self, row((column((self.drawing, 1), self.text), 1), (self.table, 1), spacing=16))

    def show_working(self, found: Survey | None, schema: Schema | None, generation: int) -> None:
        """Show the sum that leads to a generation, or the last sampled one before it."""
        self.drawing.show_canvas(
            schema_drawing(schema, found.encoding) if found and schema else Canvas()
        )
        text, prediction = "Type a schema to see what the theorem predicts for it.", None
        if found and schema:
            sample = max(0, int(found.generations.searchsorted(generation)) - 1)
            start, prediction = int(found.generations[sample]), found.prediction(schema, sample)
            if prediction:
                text = (
                    "The bound is for the mean of many runs, so one run may fall below it. It "
                    "leaves out the matches that crossover and mutation create."
                )
                following = np.flatnonzero(found.generations == start + 1)
                counts = [schema.count(found.populations[each]) for each in following]
                self.table.show_table(_table(prediction, start, counts[0] if counts else None))
            else:
                reasons = obstacles(found.setups[sample]) or ["Some fitness is infinite."]
                text = f"The theorem gives no bound for this run. {' '.join(reasons)}"
        self.text.setText(text)
        self.table.setVisible(prediction is not None)
