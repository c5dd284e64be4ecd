"""Records a stretch of a run as an animated GIF, from a copy of its past.

A widget that can be recorded has `can_animate` set, and a method `twin` that copies it. The copy is
either a picture, with `show_snapshot`, or plots, with `show_frame` and `show_until`.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from engine.simulation.snapshot import Snapshot
from engine.timeline.timeline import Timeline
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.runner import Post, Runner
from muga_gui.session.session import Session
from muga_gui.views.captions import run_caption
from muga_gui.widgets.gif import write_gif
from muga_gui.widgets.images import as_image, pose, when_ready

PICTURES_A_SECOND = 10
_NOTICE = "Replaying a copy of the run for the animation…"

T = TypeVar("T")


class Stretch(NamedTuple):
    first: int
    last: int
    seconds: int
    lingers: bool
    """Whether the early generations, in which most happens, get more of the time."""

    def generations(self) -> list[int]:
        """Choose a generation for each picture. Both ends are among them."""
        span = self.last - self.first
        chosen = [0]
        for left in range(min(span, self.seconds * PICTURES_A_SECOND - 1), 0, -1):
            now = chosen[-1]
            evenly = now + (span - now) / left
            growing = (now + 1) * ((span + 1) / (now + 1)) ** (1 / left) - 1
            chosen.append(max(now + 1, round(growing if self.lingers else evenly)))
        return [self.first + offset for offset in chosen]


class _Cancelled(Exception):
    pass


class Recording(QObject):
    """Its own thread leads, and compresses the pictures. The window's thread draws them.

    The replays take turns with the run on the run's thread, since a user's fitness may not be safe
    to call twice at once.
    """

    progressed = Signal(int, int)
    """It carries the pictures that are done, and the number of all."""
    finished = Signal(object)

    def __init__(self, parent: QWidget, session: Session, title: str, subject: Any) -> None:
        super().__init__(parent)
        assert session.frame
        self._session, self._title, self._frame = session, title, session.frame
        self._twin = twin = subject.twin()
        twin.setParent(parent)
        self._is_picture = hasattr(twin, "show_snapshot")
        self._places = places_shown(self._frame, subject)
        pose(twin)
        self.runner = Runner(self)

    def start(self, stretch: Stretch, path: Path) -> None:
        def work(post: Post, cancelled: Callable[[], bool]) -> None:
            self._post, self._cancelled = post, cancelled
            self._record(stretch, path)
            post(self.finished.emit, path)

        self.runner.start(work)

    def discard(self) -> None:
        self.runner.cancel()
        self._twin.deleteLater()
        self.deleteLater()

    def _record(self, stretch: Stretch, path: Path) -> None:
        timelines = self._result(self._on_worker(self._copy_timelines))
        if stretch.last > self._frame.end:
            stretch = stretch._replace(last=self._run_ahead(timelines, stretch.last))
            stretch = stretch._replace(first=min(stretch.first, stretch.last))
        generations = stretch.generations()
        images = self._images(timelines[0], generations)
        write_gif(path, images, 1000 * stretch.seconds / len(generations), self._check)

    def _copy_timelines(self, experiment: Experiment) -> list[Timeline]:
        return [Timeline(experiment.timelines[place].past().setup) for place in self._places]

    def _run_ahead(self, timelines: list[Timeline], last: int) -> int:
        """Run the copies on past the end of the run. Returns where the first one stopped."""
        for timeline in timelines:
            timeline.breakpoints = ()
            timeline.seek(timeline.branch.end)
            # A run that meets a stop rule at once goes on past it, as it does in the window.
            heeds = timeline is timelines[0] and not timeline.simulation.stop_reason
            while timeline.generation < last:
                advance = partial(timeline.advance, last - timeline.generation, heeds)
                if not self._result(self._on_worker(lambda _, advance=advance: advance())):  # type: ignore[misc]
                    break
            last = timelines[0].generation
        if not self._is_picture:
            self._post(self._show_future, [each.branch.history() for each in timelines], last)
        return last

    def _show_future(self, histories: list[Any], end: int) -> None:
        frame = self._frame
        run, *other = (replace(v, history=h) for v, h in zip(frame.views, histories, strict=True))
        self._twin.show_frame(replace(frame, run=run, compared=next(iter(other), None), end=end))

    def _images(self, timeline: Timeline, generations: list[int]) -> Iterator[QImage]:
        """Each picture is asked for before the one before it is compressed, which saves time."""
        longest = self._caption(int("8" * len(str(generations[-1]))) * 10)

        def ask(generation: int) -> Future[QImage]:
            snapshot = None
            if self._is_picture:
                snapshot = self._result(self._on_worker(lambda _: _replayed(timeline, generation)))
            image: Future[QImage] = Future()
            self._post(self._draw, snapshot, generation, longest, image)
            return image

        coming = ask(generations[0])
        for done, following in enumerate([*generations[1:], None], 1):
            image = self._result(coming)
            self._post(self.progressed.emit, done, len(generations))
            if following is not None:
                coming = ask(following)
            yield image

    def _draw(
        self, snapshot: Snapshot | None, generation: int, longest: str, image: Future[QImage]
    ) -> None:
        twin, caption = self._twin, self._caption(snapshot.generation if snapshot else generation)
        if snapshot:
            twin.show_snapshot(snapshot)
        else:
            twin.show_until(generation)
        when_ready(twin, lambda: image.set_result(as_image(twin, caption, longest=longest)))

    def _caption(self, generation: int) -> str:
        views = [self._frame.views[place] for place in self._places]
        return run_caption(self._title, self._frame, views, generation)

    def _on_worker(self, work: Callable[[Experiment], T]) -> Future[T]:
        future: Future[T] = Future()
        self._post(self._session.submit, work, future.set_result, future.set_exception, _NOTICE)
        return future

    def _result(self, future: Future[T]) -> T:
        while not wait([future], 0.05).done:
            self._check()
        self._check()
        return future.result()

    def _check(self) -> None:
        if self._cancelled():
            raise _Cancelled


def places_shown(frame: Frame, subject: QWidget) -> list[int]:
    """Return which of the frame's runs a picture shows. Plots show them all."""
    if not hasattr(subject, "show_snapshot"):
        return list(range(len(frame.views)))
    snapshot = getattr(subject, "snapshot", None)
    return [int(frame.compared is not None and frame.compared.snapshot is snapshot)]


def _replayed(timeline: Timeline, generation: int) -> Snapshot:
    """Where a saved run cannot be replayed, this gives the nearest stored generation."""
    timeline.seek(min(generation, timeline.branch.end))
    return timeline.snapshot()
