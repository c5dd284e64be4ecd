"""The file in which `muga run` saves its run."""

from functools import partial
from pathlib import Path

from engine.support.errors import InputError
from engine.support.files import WriteError
from engine.support.outputs import check_output, holds_other_work, write_or_rescue
from engine.timeline.branches import TimelineSnapshot
from engine.timeline.saved import recovery
from engine.timeline.saved.comparing import continues
from engine.timeline.saved.reading import read
from engine.timeline.saved.writing import save


class RunFile:
    """Saves to `path` only while that loses nothing, and otherwise to the recovery folder."""

    def __init__(self, path: Path | None, force: bool) -> None:
        self.path, self._force = path, force
        self._spare: Path | None = None

    def check(self, past: TimelineSnapshot) -> None:
        """Refuse, before the run, a file that holds another run or more of this one."""

        def is_own(path: Path) -> bool:
            return continues(past, path) or _will_repeat(past, path)

        check_output(self.path, "an earlier part of this run", is_own, self._force)

    def save(self, past: TimelineSnapshot) -> tuple[Path | None, str]:
        """Returns where the run went, and a message if that is not where it should be."""
        write = partial(save, past)
        if self.path is None:
            trouble = ""
        elif not self._force and holds_other_work(self.path, partial(continues, past)):
            trouble = f"{self.path}: holds generations that this run lacks, so it was left alone."
        else:
            try:
                write(self.path)
            except WriteError as error:
                trouble = str(error)
            else:
                return self.path, ""
        try:
            self._spare, _ = write_or_rescue(self._spare or recovery.new_path("interrupted"), write)
        except WriteError:
            self._spare = None
        if self._spare is None:
            return None, f"{trouble} No copy of the run could be written elsewhere.".strip()
        return self._spare, trouble and f"{trouble} A copy is in {self._spare}."


def _will_repeat(past: TimelineSnapshot, path: Path) -> bool:
    """Whether the file holds a run that this one is about to make again, at least as far."""
    try:
        stored = read(path)
    except InputError:
        return False
    ours, theirs = past.setup, stored.setup
    is_unedited = all(len(branch.segments) == 1 for branch in (*stored.branches, past.branch))
    if not is_unedited or (ours.seed, ours.choices) != (theirs.seed, theirs.choices):
        return False
    if {**ours.tables, "stop": None} != {**theirs.tables, "stop": None}:
        return False
    counters = stored.last_state.counters
    reached = {"generations": counters["generation"], "evaluations": counters["evaluations"]}
    return all(
        limit == theirs.stop_rules.get(rule) or (rule in reached and limit >= reached[rule])
        for rule, limit in ours.stop_rules.items()
    )
