from threading import Event

import engine
from muga_gui.pictures.base import pictures_for
from tests.engine.problems.evaluating import holding
from tests.muga_gui.conftest import PATIENCE


def test_a_slow_drawing_is_not_waited_for_and_a_failing_one_shows_its_error(qtbot):
    gate, drawn = Event(), []

    def draw(genes, canvas):
        gate.wait(60)
        drawn.append(genes[0])
        canvas.caption(1 / int(genes[0]))
        canvas.points(0, 0)

    @engine.problem(engine.Integers(1, 0, 9), draw=draw)
    def one_digit(genes):
        return genes[0]

    snapshots = [holding({"name": "one-digit"}, [[n]]).snapshot() for n in range(5)]
    qtbot.addWidget(picture := pictures_for(snapshots[0].problem)[0])

    def show(*digits):
        for digit in digits:
            picture.show_snapshot(snapshots[digit])
        gate.set()
        qtbot.waitUntil(lambda: picture.is_ready, timeout=PATIENCE)
        return picture.view

    assert show(1, 2, 3, 4).canvas.heading == "0.25"
    assert drawn == [1, 4]
    assert "ZeroDivisionError" in show(0).message
    assert (show(2).message, picture.view.canvas.heading) == ("", "0.5")
