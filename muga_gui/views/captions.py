"""The captions that say which run a saved picture comes from."""

import re
from collections.abc import Sequence

from muga_gui.session.frame import Frame, RunView
from muga_gui.widgets.labels import name_label


def run_caption(
    title: str, frame: Frame, views: Sequence[RunView] = (), generation: int | None = None
) -> str:
    """Name the problem, the runs, the generation and the seed. All runs are named by default."""
    views = views or frame.views
    generation = frame.generation if generation is None else generation
    setup = views[0].snapshot.setup
    files = "".join(f" ({file.name})" for file in setup.files[:1])
    runs = " against ".join(view.label for view in views)
    seeds = " and ".join(dict.fromkeys(str(view.snapshot.setup.seed) for view in views))
    is_edited = any(made <= generation for made, _ in frame.edits)
    problem = name_label("problem", setup["problem.name"])
    return (
        f"{title}: {problem}{files}, {runs}, generation {generation:,}, "
        f"seed {seeds}{', edited during the run' * is_edited}."
    )


def file_name(title: str, suffix: str) -> str:
    return ("-".join(re.findall(r"\w+", title.lower())[:6]) or "picture") + suffix
