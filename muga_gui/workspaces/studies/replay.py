"""Makes one of a study's runs again as the window's run, where it can be rewound."""

from engine.studies.design.study import Cell
from engine.studies.storage.results import Results
from muga_gui.session.experiment import Experiment
from muga_gui.shell.window import Window

_SLICES_PER_JOB = 8
_COMPARED = ("generations", "evaluations", "best_fitness", "final_best_fitness", "hypervolume")


class Replay:
    """A replay advances in short jobs, so that a long run can be watched, stopped or replaced."""

    def __init__(self, window: Window, results: Results, cell: Cell, run: int) -> None:
        self._window = window
        self._summary = results.ended(cell)[run]
        self._name = f"run {run} of {cell.name}, seed {results.study.seed_of(run)}"
        self._run_number: int | None = None
        self._stopped = False
        window.session.load(results.study.setup_of(cell, run), done=self._begin)

    def _begin(self, _: object) -> None:
        self._window.open_workspace("debug")
        self._window.notices.show_info(f"Replaying {self._name}…", ("Stop here", self._stop))
        self._go_on(True)

    def _stop(self) -> None:
        self._stopped = True

    def _go_on(self, more: bool | None) -> None:
        frame = self._window.session.frame
        if more is None or self._stopped or frame is None:
            return
        if more:
            self._window.session.submit(self._advance, self._go_on, notice="Replaying…")
        elif all(frame.snapshot.summary.get(key) == self._summary.get(key) for key in _COMPARED):
            self._window.notices.show_info(f"This is {self._name}. Drag the timeline to rewind it.")
        else:
            self._window.notices.show_error(
                f"The replay of {self._name} did not end as it did in the study. Its plug-in or "
                "MuGA has changed since, or it draws random numbers of its own."
            )

    def _advance(self, experiment: Experiment) -> bool | None:
        """Returns whether there is more to do, or None if the user has taken over."""
        if self._run_number is None:
            self._run_number = experiment.run_number
        if experiment.run_number != self._run_number or experiment.running:
            return None
        timeline = experiment.timeline
        goal = self._summary.get("generations")  # a run that failed goes on until it fails again
        for _ in range(_SLICES_PER_JOB):
            left = 1 << 30 if goal is None else goal - timeline.generation
            if left <= 0 or not timeline.advance(left, heed_stop=goal is None):
                experiment.seek(timeline.generation)
                return False
        return True
