"""A progress bar for a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(opening: str, delay: float = 0.0) -> Iterator[Callable[[float, str], None]]:
    """Yields `show(share done, text)`, which draws on standard error if that is a terminal.

    Work that ends within `delay` seconds gets no bar.
    """
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _share, _text: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    bar = Progress(
        BarColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # what is printed to a file must still go there
    )
    task, timer = bar.add_task(opening, total=None), threading.Timer(delay, bar.start)
    timer.start()
    try:
        yield lambda share, text: bar.update(task, total=1, completed=share, description=text)
    finally:
        timer.cancel()
        timer.join()
        bar.stop()
