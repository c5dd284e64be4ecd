"""The tabs of the window."""

from typing import NamedTuple


class Tab(NamedTuple):
    title: str
    help_page: str
    shows_the_run: bool
    """Whether the timeline belongs under it."""


TABS = {
    "simulate": Tab("Simulate", "user-guide.md", True),
    "step_through": Tab("Step through", "step-through.md", True),
    "multiset": Tab("Multiset", "multiset.md", False),
    "debug": Tab("Debug", "debugger.md", True),
    "bench": Tab("Operator bench", "bench.md", False),
    "studies": Tab("Studies", "studies.md", False),
    "lessons": Tab("Lessons", "lessons.md", True),
}
"""The keys are packages in `workspaces`. Each one's `WORKSPACE` is built when first shown."""
