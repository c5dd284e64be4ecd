"""What the bench's thread does for an arrangement."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from engine.bench import Measurements, Report, Subject, apply_once, check_operator, measure
from engine.bench.evaluator import Evaluator
from engine.bench.sample import Sample
from engine.bench.trials import TRIALS
from engine.simulation.playback import Playback
from engine.simulation.playback.event import Event
from muga_gui.runner import Post
from muga_gui.workspaces.bench.arrangement import Arrangement

if TYPE_CHECKING:
    from muga_gui.workspaces.bench.workspace import Bench

_KEPT_REPORTS = 32
_MOST_DRAWN = 5000
_PREPARATIONS = ("start", "stage", "copy", "arrival")
"""Events that only lay out what the operator is given."""


class Jobs:
    """It calls the workspace only through `post`."""

    def __init__(self, bench: "Bench") -> None:
        self._bench = bench
        self._reports: dict[Hashable, Report] = {}

    def run(self, shown: Arrangement, post: Post, cancelled: Callable[[], bool]) -> None:
        """The checks come first, since they explain an error that would end the trials."""
        bench, subjects = self._bench, shown.subjects
        post(bench.checks.show_reports, self._known_reports(shown))
        post(bench.checks.show_reports, [self._report(s, shown, cancelled) for s in subjects])
        sample = Evaluator(shown.problem, shown.seed, cancelled).scored(shown.sample)
        post(bench.show_sample, shown, sample)
        for view, subject in zip(bench.once, subjects, strict=False):
            if sample.known.copies.sum() > _MOST_DRAWN:
                post(view.show_events, (), f"Up to {_MOST_DRAWN:,} individuals can be drawn")
            else:
                post(view.show_events, _events(subject, shown, sample, cancelled), subject.name)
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
        names, finished = _names(shown.subjects), list[Measurements]()

        def tell(share: float, latest: Measurements) -> None:
            whole = (len(finished) + share) / len(names)
            post(self._bench.show_measured, [*finished, latest], names, whole)

        for subject in shown.subjects:
            measured = measure(subject, shown.problem, sample, TRIALS, shown.seed, tell, cancelled)
            tell(1.0, measured)
            finished.append(measured)


def _key(subject: Subject, shown: Arrangement) -> Hashable:
    return subject.component, tuple(subject.values.items()), shown.problem.encoding


def _names(subjects: tuple[Subject, ...]) -> list[str]:
    """One operator at two settings is told apart by the first that differs."""
    first, last = subjects[0], subjects[-1]
    if first is last or first.name != last.name:
        return [subject.name for subject in subjects]
    for key, value in first.values.items():
        if value != last.values[key]:
            return [f"{key} {subject.values[key]}" for subject in subjects]
    return [first.name, f"{last.name} again"]


def _events(
    subject: Subject, shown: Arrangement, sample: Sample, cancelled: Callable[[], bool]
) -> list[Event]:
    recording = apply_once(subject, shown.problem, sample, shown.seed, cancelled)
    events = Playback(recording).events
    return [event for event in events if event.kind not in _PREPARATIONS]
