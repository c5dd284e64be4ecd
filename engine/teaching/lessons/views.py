"""The names of the views that a page can show. The window has a widget for each."""

from engine.simulation.statistics import is_own
from engine.support.errors import InputError, suggestion

PLOTS = ("fitness", "gap", "diversity", "population", "evaluations", "optima")
"""A statistic that a problem or a component adds, such as `hypervolume`, names a plot too."""
VIEWS = {
    "table": "",
    "picture": "",
    "ribbons": "",
    "event": "event",
    "stage": "event",
    "steps": "event",
    "takeover": "",
    "alleles": "",
    "schema": "schema",
    "theorem": "schema",
    "bench": "bench",
    "study": "study",
    **dict.fromkeys(PLOTS, ""),
}
"""Each view, with the key of the page that says what it shows, if it needs one."""


def check_view(name: str) -> None:
    if name not in VIEWS and not is_own(name):
        raise InputError(f"there is no view called '{name}'. {suggestion(name, VIEWS)}")
