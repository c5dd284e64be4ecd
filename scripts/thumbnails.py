"""Makes the start page's pictures, from a real run of each preset.

xvfb-run -a python -m scripts.thumbnails [PRESET ...]
"""

import sys
from io import BytesIO

from PIL import Image
from PySide6.QtCore import QBuffer, QPoint, QSize
from PySide6.QtGui import QColor, QImage, QRegion
from PySide6.QtWidgets import QToolButton, QWidget

import engine
import resources
from engine.debugging.over_time import survey
from engine.setups.presets import described_presets
from engine.simulation.schema import Schema
from engine.simulation.snapshot import Snapshot
from muga_gui import app
from muga_gui.pictures.base import pictures_for
from muga_gui.plots.time_plots import SchemaPlot
from muga_gui.style import styling, theme
from muga_gui.views.population_model import TableRows
from muga_gui.views.population_table import PopulationTable
from muga_gui.workspaces.start.cards import PICTURE_SIZE
from scripts.screenshots import pump

FOLDER = resources.FOLDER / "thumbnails"
_SECONDS_IN = 6
"""A picture shows the run as it is this long after a click on its card."""
_MOST_BITS_IN_A_TABLE = 16
_COLOURS = 64


def view_of(snapshot: Snapshot) -> QWidget:
    """A short genotype is best seen in the table, and any other in the problem's picture."""
    encoding = snapshot.problem.encoding
    if encoding.name == "bits" and encoding.length <= _MOST_BITS_IN_A_TABLE:
        table = PopulationTable()
        table.show_rows(TableRows.of(snapshot))
        table.resize(QSize(1, 1).expandedTo(PICTURE_SIZE * (1 + encoding.length / 40)))
        table.verticalScrollBar().setFixedWidth(0)
        return table
    picture = pictures_for(snapshot.problem, snapshot.setup)[0]
    picture.show_snapshot(snapshot)
    picture.resize(PICTURE_SIZE)
    return picture


def schema_chart(name: str, schema: str) -> QWidget:
    timeline = engine.Timeline(engine.load(name))
    while timeline.advance():
        pass
    found, chart = survey(timeline.past(), 0, timeline.generation), SchemaPlot()
    chart.show_schema(found, Schema.parse(schema, found.encoding))
    chart.view.setXRange(0, timeline.generation, padding=0)
    chart.cursor_line.hide()
    chart.set_titles("")
    for button in chart.findChildren(QToolButton):
        button.hide()
    chart.resize(PICTURE_SIZE * 1.3)
    return chart


def save(view: QWidget, name: str) -> None:
    styling.follow(view)
    view.show()
    pump(0.5)
    image = QImage(PICTURE_SIZE * 2, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(image.width() / view.width())
    image.fill(QColor(theme.colours.surface))
    view.render(image, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    view.close()
    image.save(encoded := QBuffer(), "PNG")
    few_colours = Image.open(BytesIO(encoded.data().data())).quantize(
        _COLOURS, Image.Quantize.FASTOCTREE
    )
    few_colours.save(FOLDER / f"{name}.png", optimize=True)


def main() -> None:
    app.application()
    FOLDER.mkdir(exist_ok=True)
    for name, preset in described_presets().items():
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        simulation = engine.Simulation(engine.load(name))
        for _ in range(_SECONDS_IN * preset.speed):
            if not simulation.stop_reason:
                simulation.step()
        for dark in (False, True):
            styling.choose(dark, 1.0)
            schema = preset.schema
            view = schema_chart(name, schema) if schema else view_of(simulation.snapshot())
            save(view, f"{name}{'-dark' * dark}")


if __name__ == "__main__":
    main()
