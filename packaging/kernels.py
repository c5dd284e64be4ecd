"""Compiles the kernels that a bundle ships: `python packaging/kernels.py FOLDER`.

They are made for the oldest processor that the bundle's numpy runs on.
"""

import os
import platform
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def baseline_processor():
    if platform.machine().lower() in ("x86_64", "amd64"):
        return "x86-64-v2"
    return "apple-m1" if sys.platform == "darwin" else "generic"


def main(target):
    os.environ.update(NUMBA_CPU_NAME=baseline_processor(), NUMBA_CPU_FEATURES="")
    os.environ.pop("MUGA_BOUNDS_CHECKS", None)
    sys.path.insert(0, str(ROOT))
    from engine.cli.rehearsal import rehearsals
    from engine.compiler import kernel_cache, linker

    for name, rehearse in rehearsals():
        print(f"Compiling for {name}", flush=True)
        rehearse()
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    for name in linker.LINKED:
        shutil.copyfile(kernel_cache.folder() / linker.for_this_processor(name), target / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
