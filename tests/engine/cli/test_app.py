import csv
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import engine
from engine.cli import output
from engine.cli.options import parse_settings

SUMMARY = """seed generations evaluations best_fitness best_genotype final_best_fitness optima_found
evaluations_to_optimum individuals support genetic_diversity different_alleles extinctions
archive_best_fitness stop_reason seconds"""


def test_it_prints_the_summary_that_python_gives(muga, tmp_path):
    settings = "--set", "seed=7", "--set", "replacement.ties=child", "--set", "stop.generations=50"
    status, out, _ = muga(
        "run", "mga-knapsack", *settings, "--history", tmp_path / "h.csv", "--json"
    )
    changes = {"seed": 7, "replacement.ties": "child", "stop.generations": 50}
    result = engine.run(engine.load("mga-knapsack", changes))
    assert status == 0
    assert set(SUMMARY.split()) <= set(json.loads(out))
    assert json.loads(out) | {"seconds": 0} == result.summary | {"seconds": 0}
    with open(tmp_path / "h.csv", encoding="utf-8-sig", newline="") as stream:
        assert [float(row["mean"]) for row in csv.DictReader(stream)] == list(
            result.history["mean"]
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mga-knapsak"], "Did you mean 'mga-knapsack'"),
        (["multiset-paper"], "one of the studies, for `muga study`"),
        (["mga-mz1", "--set", "generations=5"], "Did you mean 'stop.generations'"),
        (["mga-mz1", "--set", "mutation.name=flip-block"], "from a --plugin"),
        (["mga-mz1", "--set", "seed=" + "9" * 5000], "seed must be a whole number"),
        (["mga-mz1", "--set", "seed"], "KEY=VALUE"),
        (["mga-mz1", "--set", "population.size=many"], "population.size must be a whole number"),
        (["mga-mz1", "--history", "no/such/folder/h.csv"], "cannot be written"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(muga, arguments, message):
    status, out, error = muga("run", *arguments)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert message in error


@pytest.mark.parametrize(
    ("text", "value"),
    [(".02", 0.02), ("5.", 5.0), ("1e3", 1000.0), ("True", True), ("0110", "0110"), ("x", "x")],
)
def test_a_setting_is_read_as_people_type_it(text, value):
    assert repr(parse_settings([f"key={text}"])["key"]) == repr(value)


def test_list_names_components_with_their_parameters(muga):
    listed = json.loads(muga("list", "--json")[1])
    n_point = next(each for each in listed["operators"]["crossover"] if each["name"] == "n-point")
    assert [parameter["name"] for parameter in n_point["parameters"]][:2] == ["cuts", "probability"]
    assert "mga-royal-road" in [preset["name"] for preset in listed["presets"]]
    assert "bit-flip (bits)" in muga("list")[1]


@pytest.mark.parametrize("arguments", [["--version"], ["list", "--json"]])
def test_a_pipe_that_nobody_reads_ends_it_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        command = [sys.executable, "-m", "engine.cli", *arguments]
        ended = subprocess.run(command, stdout=closed, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("system", "typed"),
    [("linux", r"run 'C:\R&D\a.muga' 'b c'"), ("win32", r'run "C:\R&D\a.muga" "b c"')],
)
def test_a_suggested_command_is_quoted_for_this_systems_terminal(monkeypatch, system, typed):
    monkeypatch.setattr(output, "sys", SimpleNamespace(platform=system))
    assert output.command_line(["run", r"C:\R&D\a.muga", "b c"]) == typed


def test_help_imports_nothing_heavy():
    script = "import sys, engine.cli.app as a; a.build_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "PySide6"} & set(loaded)
