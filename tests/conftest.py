import gc
import os
import signal
import uuid
from pathlib import Path

import pytest

os.environ["MUGA_BOUNDS_CHECKS"] = "1"
os.environ["QT_QPA_PLATFORM"] = "offscreen"
if "WINDIR" in os.environ:  # There the offscreen platform has no fonts unless it is told of some.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
# A shell's background job ignores Ctrl+C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

INSTANCES = Path(__file__).parents[2] / "shared" / "instances"


def pytest_runtest_setup():
    """The compiler leaves millions of objects, and each collection would walk them for a second."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def private_state(tmp_path_factory, monkeypatch):
    """Keeps the copies that are made for recovery out of the user's own folder."""
    monkeypatch.setenv("MUGA_STATE", str(tmp_path_factory.getbasetemp() / uuid.uuid4().hex))


@pytest.fixture(autouse=True)
def no_plugin_outlives_its_test():
    from engine.core.registry import unregister
    from engine.plugins.loading import plugins

    before = plugins()
    yield
    for plugin in plugins():
        if plugin not in before:
            unregister(plugin)


@pytest.fixture
def instances():
    """The folder of public problem files, which is not part of the project."""
    if not INSTANCES.is_dir():
        pytest.skip("the public problem files are not beside the project")
    return INSTANCES


@pytest.fixture
def muga(capsys):
    """Runs the command line in this process, and returns its status, output and errors."""
    from engine.cli.app import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return ended.value.code, captured.out, captured.err

    return run
