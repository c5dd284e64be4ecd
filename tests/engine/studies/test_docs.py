import re
import tomllib
from pathlib import Path

import pytest

import engine

PAGE = (Path(__file__).parents[3] / "docs" / "studies.md").read_text("utf-8")


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_study_file_loads():
    assert engine.load_study(tomllib.loads(example("toml"))).total_runs == 2 * 2 * 6 * 30


@pytest.mark.parametrize(("name", "setups"), [("suite", 24 * 3), ("parts", 4 + 4 + 3 + 2 * 2)])
def test_the_studies_of_many_problems_load(name, setups):
    text = re.search(rf"# {name}.toml\n(.*?)```", PAGE, re.DOTALL)[1]
    if "bbob" in text:
        pytest.importorskip("ioh")
    assert len(engine.load_study(tomllib.loads(text)).cells) == setups


def test_the_script_runs(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example("python"), names)
    stored = names["results"].finished(names["cell"])[3]
    assert names["again"].summary["evaluations"] == stored["evaluations"]
