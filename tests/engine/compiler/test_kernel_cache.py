import _thread
import ctypes
import os
import signal
import subprocess
import sys
import time

import pytest

from engine.compiler import kernel_cache, linker
from engine.compiler.structs import Kind

SCRIPT = """
import sys
from engine.compiler.native import compiled
from engine.core.random import Rng
print(compiled(Rng.below)(Rng(1), 10**9), "numba.cpython.numbers" in sys.modules)
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MUGA_CACHE", str(tmp_path))
    return tmp_path / "kernels"


def launch(folder=None):
    """A new process, which prints a number and whether it had to compile."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", SCRIPT]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)


def test_two_launches_at_once_fill_a_cache_that_the_next_uses_from_any_folder(cache):
    first, second = (process.communicate()[0].split() for process in [launch(), launch()])
    assert first[0] == second[0]
    assert "True" in (first[1], second[1])
    assert launch(cache.parent).communicate()[0].split() == [first[0], "False"]
    assert len(list(cache.iterdir())) == 1


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: b"", lambda d: d[::-1]])
def test_a_damaged_entry_is_never_loaded(cache, damage):
    kernel_cache.store("entry", b"code")
    assert kernel_cache.load("entry") == b"code"
    (cache / "entry").write_bytes(damage((cache / "entry").read_bytes()))
    assert kernel_cache.load("entry") is None


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.write_text("a file stands where the folder should be")
    kernel_cache.store("entry", b"code")
    assert kernel_cache.load("entry") is None


def test_the_key_follows_the_text_of_callees_in_other_files(monkeypatch):
    caller, callee = "engine.operators.bit_mutation", "engine.core.random"
    before, read = kernel_cache.key([caller], ()), kernel_cache._source
    for edited, changes in ((callee, True), ("engine.problems.mz1", False)):
        monkeypatch.setattr(
            kernel_cache,
            "_source",
            lambda name, edited=edited: (read(name)[0] + "#" * (name == edited), read(name)[1]),
        )
        assert (kernel_cache.key([caller], ()) != before) == changes


def test_ctrl_c_is_not_lost_in_the_compiler(cache, monkeypatch):
    @ctypes.CFUNCTYPE(None)
    def callback():  # as LLVM's are, it is called from C and cannot raise
        _thread.interrupt_main()
        time.sleep(0.01)

    monkeypatch.setattr("engine.compiler.codegen.entry_code", lambda *_: callback())
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            linker.entry_address(launch, [], Kind("int"))
    finally:
        signal.signal(signal.SIGINT, usual)
    assert not cache.exists()


@pytest.mark.parametrize(
    "line",
    [
        "from engine.parts import callee  # noqa: F401",
        "from engine.parts import (  # two (or more)\n    other,\n    callee as short,\n)",
        "from engine.parts import other, \\\n    callee",
        "def late():\n    from engine.parts.callee import function",
        "import os, engine.parts.callee as short",
        "from . import callee",
        "from ..parts.callee import function",
    ],
)
def test_the_key_follows_every_form_of_import(tmp_path, monkeypatch, line):
    parts = tmp_path / "engine" / "parts"
    parts.mkdir(parents=True)
    (parts / "caller.py").write_text(line)
    monkeypatch.setattr(kernel_cache, "_ROOT", tmp_path)
    for cached in ("_source", "_is_package"):
        monkeypatch.setattr(kernel_cache, cached, getattr(kernel_cache, cached).__wrapped__)
    keys = set()
    for text in ("x = 1", "x = 2"):
        (parts / "callee.py").write_text(text)
        keys.add(kernel_cache.key(["engine.parts.caller"], ()))
    assert len(keys) == 2


def test_the_key_follows_the_versions_of_the_compiler(monkeypatch):
    import llvmlite
    import numba

    before, versions = kernel_cache.key([], ()), kernel_cache._compiler_versions()
    for version in (sys.version.split()[0], numba.__version__, llvmlite.__version__):
        assert version in "".join(versions)
    monkeypatch.setattr(kernel_cache, "_compiler_versions", lambda: (*versions, "newer"))
    assert kernel_cache.key([], ()) != before
