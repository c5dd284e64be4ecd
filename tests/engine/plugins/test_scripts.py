"""Scripts as plug-ins, their neighbouring modules, and functions that are defined again."""

import json
import re
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.plugins.loading import plugins
from engine.plugins.outdated import outdated_plugins
from tests.plugin_setups import setup_with

PROBLEM = """
@engine.problem(engine.Bits(8))
def mine(genes):
    return SCALE * genes.sum()
"""
SETUP = 'engine.load({"problem": {"name": "mine"}, "stop": {"generations": 2}})'


def fitness_of_ones():
    return setup_with(problem="mine").problem.fitness(np.ones(8, int))


def test_the_manuals_first_example_loads(muga, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "plugins.md").read_text("utf-8")
    (tmp_path / "first.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    (tmp_path / "setup.toml").write_text('seed = 1\nproblem.name = "ones-in-front"')
    status, output, _ = muga(
        "run", tmp_path / "setup.toml", "--plugin", tmp_path / "first.py", "--json"
    )
    assert (status, json.loads(output)["best_fitness"]) == (0, 40)


@pytest.mark.parametrize(
    "work",
    [
        f"result = engine.run({SETUP})\nprint(result.summary)\nprint('done')",
        f"def main():\n    print(engine.run({SETUP}))\nmain()",
        f"from engine import run as go\nfor n in range(2):\n    print(go({SETUP}))",
        f"found = []\nfound.append({SETUP})\nnp.savetxt(__file__, found)\nopen(__file__, 'w')",
        "study = engine.load_study({'problems': {'mine': {}}})\nprint(engine.run_study(study))",
    ],
)
def test_a_scripts_own_work_is_left_out(plugin, capsys, work):
    path = plugin(f"SCALE = 2{PROBLEM}{work}")
    assert fitness_of_ones() == 16
    assert not capsys.readouterr().out
    assert work in path.read_text()


def test_what_components_need_after_a_scripts_first_run_is_kept(plugin, capsys):
    plugin(f"""SCALE = 1{PROBLEM}
print(engine.run({SETUP}).summary)
import math
TABLE = []
def fill(table):
    table.extend([3, 4])
fill(TABLE)
INNER = {SETUP}

@engine.problem(engine.Bits(8))
def later(genes):
    return math.hypot(*TABLE) + INNER["stop.generations"]

print(engine.run({SETUP.replace("mine", "later")}).summary)
""")
    assert engine.run(setup_with(problem="later")).summary["best_fitness"] == 7
    assert not capsys.readouterr().out


def test_a_file_that_needs_a_study_of_itself_is_refused_and_does_not_recurse(plugin):
    study = "engine.load_study({'runs': 1, 'problems': {'mine': {}}, 'algorithms': {'a': {}}})"
    with pytest.raises(engine.InputError, match="each of them would load it again"):
        plugin(f"SCALE = 1{PROBLEM}SCALE = engine.run_study({study}).missing")
    assert not plugins()


def test_a_neighbour_is_read_again_and_is_never_another_plugins(plugin, tmp_path):
    (tmp_path / "other").mkdir()
    for folder, scale in ("", 1), ("", 2), ("other/", 3):
        plugin(f"SCALE = {scale}", f"{folder}scales.py", load=False)
        plugin(f"from scales import SCALE{PROBLEM}", f"{folder}mine.py")
        assert fitness_of_ones() == 8 * scale
    del sys.modules["scales"]


def test_a_library_outside_site_packages_is_no_neighbour(plugin, tmp_path):
    files = {
        "by_pip/__init__.py": "",
        "by_pip-1.0.dist-info/RECORD": "by_pip/__init__.py,,",
        "built/__init__.py": "",
        f"built/fast{EXTENSION_SUFFIXES[-1]}": "",
        "own/part.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    plugin(f"def later():\n    import by_pip, built, own.part{PROBLEM}")
    assert set(plugins()[0].code.file.neighbours) == {"own", "own.part"}


def test_a_setup_knows_that_its_function_was_edited_and_defined_again():
    def run_cell(scale):
        exec(PROBLEM.replace("SCALE", str(scale)), {"engine": engine})

    run_cell(1)
    setup = setup_with(problem="mine")
    run_cell(1)
    assert outdated_plugins(setup.components) == []
    run_cell(2)
    (sentence,) = outdated_plugins(setup.components.values())
    assert "problem 'mine'" in sentence and "old function" in sentence
    assert outdated_plugins(setup_with(problem="mine").components) == []
