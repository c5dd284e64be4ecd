"""Every encoding is drawn by its own painter, or by the plain one."""

from dataclasses import dataclass

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

import engine
from engine.core.encoding import ENCODINGS, Encoding
from muga_gui.painters.base import GenotypePainter, painter_for
from muga_gui.pictures.base import pictures_for
from muga_gui.pictures.positions import value_shares
from muga_gui.style import theme
from muga_gui.widgets.shading import legible_on


class Recorder(QPainter):
    def drawText(self, _area, _flags, text):
        self.texts.append(text)


def written(encoding, genotype, width):
    image = QImage(width, 60, QImage.Format.Format_RGB32)
    painter = Recorder(image)
    painter.texts = []
    words = encoding.parse(genotype)[np.newaxis]
    painter_for(encoding).paint(painter, QRectF(image.rect()), words, 60)
    painter.end()
    return painter.texts


def test_a_subclass_shares_its_parents_painter():
    coded = engine.load({"problem": {"name": "sphere", "encoding": "gray"}}).problem.encoding
    assert type(painter_for(coded)) is type(painter_for(engine.Bits(3))) is not GenotypePainter


def test_a_long_genotype_begins_with_genes_that_can_be_read(qapp):
    genes = [str(gene) for gene in reversed(range(200))]
    texts = written(engine.Permutation(200), " ".join(genes), 400)
    assert len(texts) >= 3 and texts == genes[: len(texts)]


def test_integers_are_written_exactly_where_there_is_room(qapp):
    encoding = engine.Integers(3, -(10**15), 10**15)
    genes = ["-999999999999999", "7", "123456789012345"]
    assert written(encoding, " ".join(genes), 3000) == genes


def test_long_integers_are_rounded_in_narrow_cells(qapp):
    encoding, image = engine.Integers(2, -(10**15), 10**15), QImage(1, 1, QImage.Format_RGB32)
    with QPainter(image) as painter:
        cell = painter.fontMetrics().horizontalAdvance("-1.23e14") + 8
    assert written(encoding, "-123456789012345 42", 2 * cell) == ["-1.23e14", "42"]


def test_a_genotype_without_aligned_positions_is_written_as_text(qapp):
    @dataclass(frozen=True)
    class Ragged(Encoding):
        is_aligned = False
        view = install = install_distance = install_move = None
        bounds = np.zeros(3), np.full(3, 9)

    del ENCODINGS["Ragged"]
    assert type(painter_for(Ragged(3))) is GenotypePainter
    assert written(Ragged(3), "4 0 2", 900) == ["4 0 2"]


def test_a_click_flips_one_bit():
    encoding = engine.Bits(70)
    flipped = painter_for(encoding).clicked(encoding.parse("0" * 70), 65)
    assert encoding.text(flipped) == "0" * 65 + "10000"


def luminance(colour):
    """The relative luminance, as the Web Content Accessibility Guidelines define it."""
    parts = np.array(colour.getRgbF()[:3])
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_a_value_is_legible_on_every_shade(colours):
    for high in (colours.one, colours.changed, *colours.series):
        for parts in np.linspace(QColor(colours.zero).getRgb(), QColor(high).getRgb(), 256):
            ground = QColor(*parts.round().astype(int).tolist())
            darker, lighter = sorted(map(luminance, (ground, legible_on(ground))))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
@pytest.mark.parametrize("encoding", [engine.Reals(9, 0, 8), engine.Permutation(9)], ids=str)
def test_written_genes_have_a_high_contrast_and_still_differ(qapp, monkeypatch, colours, encoding):
    monkeypatch.setattr(theme, "colours", colours)
    image, words = QImage(900, 60, QImage.Format_RGB32), encoding.parse("0 1 2 3 4 5 6 7 8")
    with QPainter(image) as painter:
        painter_for(encoding).paint(painter, QRectF(image.rect()), words[np.newaxis], 60)
    grounds = [image.pixelColor(100 * gene + 4, 10) for gene in range(9)]
    assert len({ground.name() for ground in grounds}) == 9
    for ground in grounds:
        darker, lighter = sorted(map(luminance, (ground, legible_on(ground))))
        assert (lighter + 0.05) / (darker + 0.05) >= 6.5


def test_the_picture_of_integers_gives_each_values_share_at_each_position(qapp):
    setup = engine.load({"seed": 1, "problem": {"name": "mastermind"}})
    snapshot, encoding = engine.Simulation(setup).snapshot(), setup.problem.encoding
    assert pictures_for(setup.problem)[0].title == "Positions"
    values = range(encoding.lower[0], encoding.upper[0] + 1)
    expected = [np.average(snapshot.genes == value, 0, snapshot.copies) for value in values]
    assert value_shares(snapshot, 24, 500) == pytest.approx(np.array(expected))
