"""When slow Python code gives up a generation, so that a pause is prompt."""

import time

from engine.core.run import Fault, Run

PATIENCE_SECONDS = 0.05


def gives_up(run: Run, began: float) -> bool:
    """Ends the generation if a pause waits for work that began a while ago.

    Quick work finishes instead, which is sooner done than undone.
    """
    if run.interrupted and time.perf_counter() - began > PATIENCE_SECONDS:
        run.fault = Fault.INTERRUPTED
        return True
    return False
