"""The captions that say which run a saved picture comes from."""

from collections.abc import Sequence

from muga_gui.session.frame import Frame, RunView


def run_caption(title: str, frame: Frame, views: Sequence[RunView] = ()) -> str:
    """Name the problem, the runs, the generation and the seed. All runs are named by default."""
    views = views or frame.views
    setup = views[0].snapshot.setup
    files = "".join(f" ({file.name})" for file in setup.files[:1])
    runs = " against ".join(view.label for view in views)
    seeds = " and ".join(dict.fromkeys(str(view.snapshot.setup.seed) for view in views))
    is_edited = any(generation <= frame.generation for generation, _ in frame.edits)
    return (
        f"{title}: {setup['problem.name']}{files}, {runs}, generation {frame.generation:,}, "
        f"seed {seeds}{', edited during the run' * is_edited}."
    )
