import re

import pytest

import engine
from muga_gui.pictures.base import kinds_for
from muga_gui.pictures.linkage import Linkage


@pytest.mark.parametrize("islands", [1, 2])
def test_the_picture_shows_the_groups_once_they_are_learnt(qtbot, islands):
    changes = {"stop": {}, "breeding.wait": 0, "islands.count": islands}
    simulation = engine.Simulation(engine.load("hidden-blocks", changes))
    setup = simulation.setup
    assert Linkage in kinds_for(setup.problem, setup)
    assert Linkage not in kinds_for(setup.problem, setup.changed({"breeding.name": "mating"}))
    qtbot.addWidget(picture := Linkage(setup.problem))
    picture.show_snapshot(simulation.snapshot())
    assert picture.view.canvas.heading.startswith("Nothing has been learnt")
    simulation.step(400)
    picture.show_snapshot(simulation.snapshot())
    tips = [shape.tip for shape in picture.view.canvas.shapes if getattr(shape, "tip", "")]
    blocks = [*map(set, setup.problem.data[0].tolist())]
    assert len(tips) >= len(blocks) and f"{len(tips)} groups" in picture.view.canvas.heading
    for tip in tips:
        assert any({*map(int, re.findall(r"\d+", tip))} <= block for block in blocks)
    assert picture.twin().view.canvas.heading == picture.view.canvas.heading
    picture.resize(400, 200)
    assert not picture.grab().isNull()
