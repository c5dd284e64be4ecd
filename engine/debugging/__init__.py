"""Questions about a run: where a row came from, what changed over time, what an edit does."""

import lazy_loader

__getattr__ = lazy_loader.attach(__name__, submodules=["edits"])[0]  # for `engine.edits`
