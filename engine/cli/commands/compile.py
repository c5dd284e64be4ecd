"""The `muga compile` command."""

import os

from engine.cli import output
from engine.support.errors import InputError
from engine.support.wording import count


def command() -> None:
    """Compile now, for this processor, what the presets, lessons and built-in problems need."""
    from engine.cli import rehearsal
    from engine.compiler import kernel_cache, linker
    from engine.compiler.kernels import COMPILED

    os.environ.pop(kernel_cache.SHIPPED_VARIABLE, None)
    # The window runs this command at every launch, so the cache notes when all is done.
    note = linker.for_this_processor(f"rehearsed_{rehearsal.key()}")
    if not kernel_cache.load(note):
        kernel_cache.store(note, False)
        if kernel_cache.load(note) is None:
            raise InputError(
                f"{kernel_cache.folder()}: cannot be written. Set MUGA_CACHE to another folder."
            )
        work = list(rehearsal.rehearsals())
        with output.progress_bar("compiling") as show:
            for done, (name, rehearse) in enumerate(work):
                show(done / len(work), name)
                rehearse()
        kernel_cache.store(note, True)
    print(f"Compiled {count(len(COMPILED), 'kernel')}. All are in {kernel_cache.folder()}.")
