import os
import sys

from muga_gui.shell import compiling


def test_the_compiler_starts_after_the_first_run_and_ends_with_the_window(
    window, settle, monkeypatch
):
    waiting = [sys.executable, "-c", "import time; time.sleep(600)"]
    monkeypatch.setattr(compiling, "_command", lambda: waiting)
    compiler = compiling.BackgroundCompiler(window)
    assert compiler.process is None
    window.session.step()
    settle(window)
    process = compiler.process
    window.session.step()
    settle(window)
    assert compiler.process is process and process.poll() is None
    if sys.platform != "win32":
        assert os.getpriority(os.PRIO_PROCESS, process.pid) == 19
    window.close()
    assert process.poll() is not None
