"""Both programs of the bundle start here, and the name that they were run by decides."""

import atexit
import multiprocessing
import os
import sys
import time
from pathlib import Path

from engine.compiler import kernel_cache

LONG_SECONDS = 20


def suggest_compiling():
    """The window compiles for this processor by itself, but a command in a terminal does not."""
    linker = sys.modules.get("engine.compiler.linker")
    if linker and time.process_time() > LONG_SECONDS:
        own = (kernel_cache.folder() / linker.for_this_processor(name) for name in linker.LINKED)
        if not all(path.exists() for path in own):
            print("muga: run `muga compile` once, and such runs may be faster.", file=sys.stderr)


if __name__ == "__main__":
    multiprocessing.freeze_support()  # or each worker process would open a window
    # A study is long, so it is worth the wait for kernels that are made for this processor.
    if sys.argv[1:2] != ["study"]:
        os.environ[kernel_cache.SHIPPED_VARIABLE] = os.path.join(sys._MEIPASS, "kernels")
    if Path(sys.executable).stem == "muga":
        from engine.cli.app import main

        atexit.register(suggest_compiling)
    else:
        from muga_gui.app import main
    main()
