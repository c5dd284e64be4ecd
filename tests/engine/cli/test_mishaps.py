"""The real program, when the machine or the user gets in its way."""

import os
import signal
import subprocess
import sys

import pytest

import engine

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and devices")

SHORT = "mga-knapsack", "--set", "stop.generations=5"
STUDY = "tie-rule", "--set", "stop.generations=5", "--jobs", 1


def launch(*arguments, first="", stdout=subprocess.PIPE):
    """Starts `muga`, after some lines of Python."""
    script = f"import os, resource, signal\n{first}\nfrom engine.cli.app import main\nmain()"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(
        command, env=environment, stdout=stdout, stderr=subprocess.PIPE, text=True
    )


def outcome(*arguments, **options):
    process = launch(*arguments, **options)
    error = process.communicate()[1]
    return process.returncode, error


def room_for(size):
    return f"resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


@pytest.fixture
def saved(muga, tmp_path):
    muga("run", *SHORT, "--save", tmp_path / "run.muga")
    return tmp_path / "run.muga"


def test_a_full_disk_leaves_the_old_run_and_no_litter(saved):
    before = saved.read_bytes()
    longer = "--set", "stop.generations=50"
    status, error = outcome("run", saved, *longer, "--save", saved, first=room_for(2000))
    assert status == 2 and error.startswith(f"muga: {saved}: cannot be written: File too large.")
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


def test_a_history_that_cannot_be_finished_does_not_cost_the_run(muga, tmp_path):
    saved = tmp_path / "run.muga"
    for generations in (5, 500):  # it fails when it is closed, and while it is written
        until = "--set", f"stop.generations={generations}"
        status, _, error = muga("run", *SHORT, *until, "--history", "/dev/full", "--save", saved)
        assert status == 2 and "/dev/full: cannot be written: No space" in error
        assert engine.load(saved).past.generation > 0
        saved.unlink()


def test_a_study_resumes_after_a_full_disk(muga, tmp_path):
    muga("study", *STUDY, "--set", "runs=2", "--out", tmp_path)
    more = "study", *STUDY, "--set", "runs=20", "--out", tmp_path
    status, error = outcome(*more, first=room_for((tmp_path / "study.sqlite").stat().st_size))
    assert status == 2 and "study.sqlite: disk I/O error" in error and "Traceback" not in error
    status, _, error = muga(*more)
    assert status == 0 and "already holds" in error
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 1 + 4 * 20


def test_a_kill_during_a_save_leaves_the_old_run(saved):
    before = saved.read_bytes()
    dying = (
        "from engine.timeline.saved import writing\n"
        "writing._store = lambda *_: os.kill(os.getpid(), signal.SIGKILL)"
    )
    assert outcome("run", saved, "--save", saved, first=dying)[0] == -signal.SIGKILL
    assert saved.read_bytes() == before


def test_output_that_is_full_gives_no_traceback():
    with open("/dev/full", "w") as full:
        message = "muga: the output cannot be written: No space left on device.\n"
        assert outcome("--version", stdout=full) == (1, message)


def test_a_run_too_large_for_the_memory_is_refused():
    cap = "resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))"
    sizes = "problem.name=onemax", "problem.length=1000000", "population.size=2000"
    status, error = outcome("run", *SHORT, *(f"--set={size}" for size in sizes), first=cap)
    assert (status, error.count("\n")) == (2, 1)
    assert "population.size: there is not enough memory" in error


def test_a_second_ctrl_c_ends_a_generation_that_goes_on_and_on():
    # Like a kernel, a key derivation releases the GIL and lets no signal handler run.
    stuck = (
        "import hashlib\n"
        "from engine.cli import interruption\n"
        "interruption._PATIENCE_SECONDS = 0.05\n"
        "with interruption.deferring_interrupts(print):\n"
        "    import threading\n"
        "    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()\n"
        "    hashlib.pbkdf2_hmac('sha256', b'', b'', 10**9)"
    )
    with launch(first=stuck) as process:
        try:
            assert "Ctrl-C again" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()


def test_no_command_imports_qt(tmp_path):
    (tmp_path / "items.csv").write_text("value,weight\n3,2\n4,5\n")
    commands = [
        ["run", *SHORT, "--save", tmp_path / "run.muga"],
        ["trace", *SHORT, "--html", tmp_path / "page.html"],
        ["study", *STUDY, "--set", "runs=8", "--out", tmp_path / "study"],
        ["inspect", tmp_path / "items.csv", "--capacity", 5],
    ]
    script = (
        "import sys\nsys.modules['PySide6'] = None\n"
        "from engine.cli.app import build_app\nimport engine.bench\n"
        f"for words in {[list(map(str, words)) for words in commands]}:\n"
        "    build_app()(words, standalone_mode=False)"
    )
    assert outcome("list", first=script) == (0, "")
