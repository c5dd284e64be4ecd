import csv
import json
import re
import subprocess
import sys

import pytest
import tomli_w


@pytest.fixture
def study_file(small, tmp_path):
    def write(**changes):
        (tmp_path / "study.toml").write_text(tomli_w.dumps(small(**changes)))
        return tmp_path / "study.toml"

    return write


def test_the_multiset_paper_has_its_labels_and_figures(muga, tmp_path):
    status, out, _ = muga("study", "multiset-paper", "--set", "runs=2", "--out", tmp_path, "--json")
    assert (status, json.loads(out)["total_runs"]) == (0, 20)
    with open(tmp_path / "runs.csv", encoding="utf-8-sig", newline="") as stream:
        main = [row for row in csv.DictReader(stream) if row["algorithm"] in ("sga", "mga")]
    assert [row["problem"] for row in main] == ["royal-road"] * 4 + ["knapsack"] * 4 + ["mz1"] * 4
    assert {row["generations"] for row in main} == {"2500"}
    _, alone, _ = muga("run", "mga-mz1", "--set", f"seed={main[-1]['seed']}", "--json")
    assert main[-1].keys() >= json.loads(alone).keys()
    assert float(main[-1]["genetic_diversity"]) == json.loads(alone)["genetic_diversity"]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert re.findall(r"<h4>Figure (\d+)", page) == [str(number) for number in range(2, 17)]
    assert "90.6%" in page


def test_the_extinction_paper_shows_both_instances(muga, tmp_path):
    assert muga("study", "extinction-paper", "--set", "runs=2", "--out", tmp_path)[0] == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert set(re.findall(r"<h[34]>Figure (\d)", page)) == set("1234")
    assert "Greedy: 1,010. Optimum: 1,010." in page
    assert "Greedy: 1,019. Optimum: 1,025." in page
    assert "No run gives this value." not in page


def test_the_tie_rule_decides_royal_road(muga):
    _, out, _ = muga("study", "tie-rule", "--set", "runs=6", "--json")
    rates = {
        it["algorithm"]: it["success"]["value"]
        for it in json.loads(out)["experiments"][0]["setups"]
    }
    assert rates["sga-parent"] < rates["sga-child"] == rates["mga-child"] == 1


def test_extinctions_strike_multisets(muga, tmp_path):
    assert muga("study", "multiset-extinction", "--set", "runs=1", "--out", tmp_path)[0] == 0
    with open(tmp_path / "runs.csv", encoding="utf-8-sig", newline="") as stream:
        struck = {row["algorithm"] for row in csv.DictReader(stream) if row["extinctions"] != "0"}
    assert "me-mga" in struck
    assert not struck & {"sga", "mga"}


def test_a_folder_is_continued_and_exported(muga, study_file, tmp_path):
    out = tmp_path / "new" / "out"
    status, text, _ = muga("study", study_file(), "--out", out, "--latex", out / "tables.tex")
    assert status == 0
    assert "sga against mga" in text
    status, _, errors = muga("study", out, "--set", "runs=9", "--ioh", tmp_path / "ioh")
    assert status == 0
    assert "already holds 16 runs" in errors
    assert len((out / "runs.csv").read_text().splitlines()) == 19
    assert (out / "tables.tex").exists()
    assert len(list((tmp_path / "ioh").rglob("*.dat"))) == 2


def test_failed_runs_give_status_1_and_the_rest(muga, study_file):
    problems = {"onemax": {}, "knapsack": {"capacity": 2, "constraint": "reject"}}
    status, out, errors = muga("study", study_file(problems=problems, runs=1), "--json")
    assert status == 1
    assert "2 of 4 runs failed" in errors
    assert [each["runs"] for each in json.loads(out)["experiments"][0]["setups"]] == [1, 1, 0, 0]


ENDLESS_COMPILER = """
import os, signal, time
from engine.cli.app import main
from engine.studies.running import tasks

def compile_for_ever(setup):
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(1000)

signal.signal(signal.SIGINT, signal.default_int_handler)
tasks.Simulation = compile_for_ever
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_does_not_wait_for_the_compiler(muga, study_file, tmp_path):
    arguments = "study", study_file(), "--jobs", "1", "--out", tmp_path / "out"
    line = [sys.executable, "-c", ENDLESS_COMPILER, *arguments]
    ended = subprocess.run(line, capture_output=True, text=True, timeout=60, check=False)
    assert ended.returncode == 130
    assert ended.stderr == "muga: interrupted after 0 runs. The same command resumes it.\n"
    assert muga(*arguments)[0] == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["multiset-papr"], "Did you mean 'multiset-paper'"),
        (["tie-rule", "--set", "run=3"], "Did you mean 'runs'"),
        (["tie-rule", "--jobs", "0"], "jobs must be"),
    ],
)
def test_bad_input_gives_status_2(muga, arguments, words):
    status, _, errors = muga("study", *arguments)
    assert status == 2
    assert words in errors
