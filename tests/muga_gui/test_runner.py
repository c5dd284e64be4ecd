from threading import Event

import shiboken6
from PySide6.QtCore import QObject

from muga_gui.session.runner import Runner


def test_a_new_job_cancels_the_one_before(qtbot):
    owner, gate, answers = QObject(), Event(), []
    runner = Runner(owner)
    runner.compute(lambda _: gate.wait(10) and "old", answers.append)
    runner.compute(lambda _: "new", answers.append)
    gate.set()
    qtbot.waitUntil(lambda: not runner.busy)
    assert answers == ["new"]


def test_a_job_whose_owner_is_deleted_is_cancelled_and_never_answers(qtbot):
    owner, began, gate, answers, seen = QObject(), Event(), Event(), [], []

    def work(post, cancelled):
        began.set()
        gate.wait(10)
        post(answers.append, "late")
        seen.append(cancelled())

    Runner(owner).start(work)
    began.wait(10)
    shiboken6.delete(owner)
    gate.set()
    qtbot.waitUntil(lambda: bool(seen))
    qtbot.wait(10)
    assert (seen, answers) == ([True], [])
