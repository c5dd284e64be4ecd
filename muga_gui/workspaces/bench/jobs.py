"""What the bench's thread does for an arrangement."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from engine.bench import Measurements, Report, Subject, apply_once, check_operator, measure
from engine.bench.charting import figures_of
from engine.bench.evaluator import Evaluator
from engine.bench.sample import Sample
from engine.bench.subject import names_of
from engine.bench.trials import TRIALS
from engine.charts.figures import Figure
from engine.playback import Playback
from muga_gui.session.runner import Post, let_window_paint
from muga_gui.workspaces.bench.arrangement import Arrangement

_KEPT_REPORTS = 32
_MOST_DRAWN = 5000


@dataclass(frozen=True, eq=False)
class Tallied:
    """The trials so far."""

    names: Sequence[str] = ()
    """The name of every operator on the bench."""
    measured: Sequence[Measurements] = ()
    """The measurements of the operators whose trials have begun."""
    figures: Mapping[str, Figure] = field(default_factory=dict)
    share_done: float = 0.0


class Jobs(QObject):
    """`run` is a `Runner`'s work. The signals are emitted on the GUI thread."""

    checked = Signal(object)
    """It carries a `Report` for each operator that has one so far."""
    scored = Signal(object, object)
    """It carries the problem, and the sample with its fitness."""
    applied = Signal(int, object, str)
    """It carries a side, the playback of one application or None, and its heading."""
    tallied = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._reports: dict[Hashable, Report] = {}

    def run(self, shown: Arrangement, post: Post, cancelled: Callable[[], bool]) -> None:
        """The checks come first, since they explain an error that would end the trials."""
        post(self.checked.emit, self._known_reports(shown))
        let_window_paint()
        post(self.checked.emit, [self._report(each, shown, cancelled) for each in shown.subjects])
        sample = Evaluator(shown.problem, shown.seed, cancelled).scored(shown.sample)
        post(self.scored.emit, shown.problem, sample)
        for side, subject in enumerate(shown.subjects):
            if sample.known.copies.sum() > _MOST_DRAWN:
                refusal = f"Up to {_MOST_DRAWN:,} individuals can be drawn"
                post(self.applied.emit, side, None, refusal)
            else:
                recording = apply_once(subject, shown.problem, sample, shown.seed, cancelled)
                post(self.applied.emit, side, Playback(recording), subject.name)
        self._measure(shown, sample, post, cancelled)

    def _known_reports(self, shown: Arrangement) -> list[Report]:
        reports = [self._reports.get(_key(subject, shown)) for subject in shown.subjects]
        return [report for report in reports if report] if reports[0] else []

    def _report(
        self, subject: Subject, shown: Arrangement, cancelled: Callable[[], bool]
    ) -> Report:
        key = _key(subject, shown)
        if key not in self._reports:
            if len(self._reports) == _KEPT_REPORTS:
                del self._reports[next(iter(self._reports))]
            self._reports[key] = check_operator(subject, [shown.problem.encoding], 0, cancelled)
        return self._reports[key]

    def _measure(
        self, shown: Arrangement, sample: Sample, post: Post, cancelled: Callable[[], bool]
    ) -> None:
        names, finished = names_of(shown.subjects), list[Measurements]()

        def tell(share: float, latest: Measurements) -> None:
            measured, whole = [*finished, latest], (len(finished) + share) / len(names)
            post(self.tallied.emit, Tallied(names, measured, figures_of(measured), whole))

        for subject in shown.subjects:
            measured = measure(subject, shown.problem, sample, TRIALS, shown.seed, tell, cancelled)
            tell(1.0, measured)
            finished.append(measured)


def _key(subject: Subject, shown: Arrangement) -> Hashable:
    return subject.component, tuple(subject.values.items()), shown.problem.encoding
