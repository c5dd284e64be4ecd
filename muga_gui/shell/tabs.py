"""The tabs of the window."""

from typing import NamedTuple


class Tab(NamedTuple):
    title: str
    help_page: str
    purpose: str
    shows_the_run: bool = False
    """Whether the run's commands belong with it."""
    has_timeline: bool = False
    """Such a tab also has the run's status line, which in a lesson would give answers away."""
    has_toolbar: bool = False
    """Whether it needs the toolbar, because it has no buttons of its own to drive the run."""


# fmt: off
TABS = {
    "start": Tab("Start", "user-guide.md", "Click a picture to watch it evolve."),
    "simulate": Tab(
        "Simulate", "user-guide.md", "Choose a problem and an algorithm, run, and watch.",
        shows_the_run=True, has_timeline=True, has_toolbar=True,
    ),
    "step_through": Tab(
        "Step through", "step-through.md", "Follow one generation, event by event.",
        shows_the_run=True, has_timeline=True,
    ),
    "multiset": Tab(
        "Multiset", "multiset.md",
        "Insert and remove individuals by hand, in a sandbox that leaves your run alone.",
    ),
    "debug": Tab(
        "Debug", "debugger.md", "Set breakpoints, and ask where an individual came from.",
        shows_the_run=True, has_timeline=True, has_toolbar=True,
    ),
    "bench": Tab(
        "Operator bench", "bench.md", "Try one operator alone, once or many times, and check it.",
    ),
    "studies": Tab(
        "Studies", "studies.md", "Make many runs of several setups, and compare them fairly.",
    ),
    "lessons": Tab(
        "Lessons", "lessons.md", "Predict what a run will do, and then watch it.",
        shows_the_run=True,
    ),
    "homework": Tab(
        "Homework", "homework.md", "Practise, answer for credit, or set and mark homework.",
    ),
}
# fmt: on
"""The keys are packages in `workspaces`. Each one's `WORKSPACE` is built when first shown."""
