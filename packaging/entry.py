"""Both programs of the bundle start here, and the name that they were run by decides."""

import multiprocessing
import sys
from pathlib import Path

if __name__ == "__main__":
    multiprocessing.freeze_support()  # or each worker process would open a window
    if Path(sys.executable).stem == "muga":
        from engine.cli.app import main
    else:
        from muga_gui.app import main
    main()
