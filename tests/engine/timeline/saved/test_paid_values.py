"""The command line and `engine.run` repeat no paid call, with one core or several."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from collections import Counter
from pathlib import Path

import pytest

import engine

pytestmark = pytest.mark.usefixtures("in_tmp")

COSTLY = """
import os, time
from pathlib import Path

@engine.problem(engine.Reals(3, -5, 5), goal="min")
def costly(genes):
    time.sleep(float(os.environ.get("SECONDS_A_CALL", 0)))
    with open("calls.log", "a") as out:
        print(genes.tolist(), file=out)
    calls = Path("calls.log").read_text().splitlines()
    failing = int(os.environ.get("FAIL_AT", 0))
    mine = str(genes.tolist())
    if failing and calls[failing - 1 : failing] == [mine] and calls.count(mine) == 1:
        raise RuntimeError("the simulator fell over")
    return genes @ genes
"""
SETUP = """
seed = 1
problem.name = "costly"
evaluation.reuse = "all"
stop.generations = 4
"""


def repeats():
    return sum(count - 1 for count in Counter(Path("calls.log").read_text().splitlines()).values())


@pytest.fixture
def start(plugin):
    Path("setup.toml").write_text(SETUP)
    return "run", "setup.toml", "--plugin", plugin(COSTLY), "--save", "r.muga"


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize("failing_call", [20, 80])
def test_the_command_line_repeats_only_the_failed_call(
    muga, start, monkeypatch, cores, failing_call
):
    monkeypatch.setenv("FAIL_AT", str(failing_call))
    status, _, errors = muga(*start, "--set", f"evaluation.cores={cores}")
    assert status == 1 and "To continue it" in errors
    assert muga("run", "r.muga", *start[2:])[0] == 0 and repeats() == 1


def test_an_error_in_the_first_population_carries_what_was_paid(start, monkeypatch):
    monkeypatch.setenv("FAIL_AT", "20")
    with pytest.raises(engine.PluginError) as caught:
        engine.run(engine.load("setup.toml"))
    caught.value.result.save("r.muga")
    assert engine.run(engine.load("r.muga")).summary["generations"] == 4 and repeats() == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize("calls", [10, 70])
def test_ctrl_c_repeats_at_most_the_calls_that_were_under_way(muga, start, cores, calls):
    line = [sys.executable, "-m", "engine.cli", *start, "--set", f"evaluation.cores={cores}"]
    root = str(Path(engine.__file__).parents[1])
    slow = os.environ | {"SECONDS_A_CALL": "0.02", "PYTHONPATH": root}
    log = Path("calls.log")
    with subprocess.Popen(line, env=slow, start_new_session=True) as process:
        while not log.exists() or log.read_text().count("\n") < calls:
            assert process.poll() is None
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 130
    assert muga("run", "r.muga", *start[2:])[0] == 0 and repeats() <= cores


@pytest.mark.parametrize("cores", [1, 2])
def test_a_data_file_that_is_mended_after_a_failure_is_noticed(muga, plugin, cores):
    code = """
    from pathlib import Path

    @engine.problem(engine.Bits(12))
    def costly(genes):
        weight = float(Path("weights").with_suffix(".txt").read_text())
        if genes.sum() > 10 and weight == 1:
            raise RuntimeError("the data is wrong")
        return weight * genes.sum()
    """
    Path("setup.toml").write_text(SETUP.replace("generations = 4", "generations = 30"))
    Path("weights.txt").write_text("1")
    options = "--plugin", plugin(textwrap.dedent(code)), "--save", "r.muga"
    assert muga("run", "setup.toml", *options, "--set", f"evaluation.cores={cores}")[0] == 1
    Path("weights.txt").write_text("100")
    status, _, errors = muga("run", "r.muga", *options)
    assert status == 0 and "no longer gives the fitness values" in errors
