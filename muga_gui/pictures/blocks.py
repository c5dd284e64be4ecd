"""Shows which blocks are complete, and in how many individuals, as in Royal Road."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from engine.problems.building_blocks import BlockProblem
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture, sampled_rows
from muga_gui.style import theme
from muga_gui.widgets.shading import averaged, shaded_image

_SAMPLED_GENES = 2_000_000


class Blocks(Picture):
    title = "Blocks"
    problem: BlockProblem
    problem_type = BlockProblem

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        colours, encoding, line = theme.colours, self.problem.encoding, self.fontMetrics().height()
        sample = sampled_rows(snapshot, _SAMPLED_GENES)
        bits = encoding.shades(snapshot.genes[sample])
        complete = bits.reshape(len(bits), -1, self.problem.block_size).min(axis=2)
        shares = np.average(complete, axis=0, weights=snapshot.copies[sample])
        best = encoding.shades(snapshot.genes[snapshot.best_row])
        blocks = best.reshape(-1, self.problem.block_size)

        self.caption(
            painter, area, "The best row now, with its complete blocks in green", "Best now"
        )
        strip = QRectF(area.left(), area.top(), area.width(), max(line, area.height() / 9))
        area.setTop(strip.bottom() + 6)
        self.caption(
            painter, area, "Individuals in which each block is complete", "Share with each block"
        )
        step = area.width() / len(blocks)
        if step < 8:
            columns = int(area.width())
            for values, place in ((blocks.min(axis=1), strip), (shares, area)):
                values = averaged(values[np.newaxis], columns)
                painter.drawImage(place, shaded_image(values, colours.zero, colours.good))
            return
        painter.setPen(QColor(colours.text))
        for number, (block, share) in enumerate(zip(blocks, shares.tolist(), strict=True)):
            left = area.left() + number * step
            image = shaded_image(
                block[np.newaxis], colours.zero, colours.good if block.all() else colours.one
            )
            painter.drawImage(QRectF(left, strip.top(), step - 4, strip.height()), image)
            well = QRectF(left, area.top(), step - 4, area.height())
            painter.fillRect(well, theme.tint(colours.zero, 0.5))
            level = well.adjusted(0, (1 - share) * well.height(), 0, 0)
            painter.fillRect(level, theme.tint(colours.good, 0.5))
            if step > 2.5 * line:
                painter.drawText(well, Qt.AlignmentFlag.AlignCenter, f"{share:.0%}")
