import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

import engine
from engine.teaching.lessons.lesson import read_lesson
from muga_gui.shell.tabs import TABS
from muga_gui.widgets.manual import anchor, outline
from scripts import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text("utf-8") == reference.reference(), "python -m scripts.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"(?:\]\(|src=.)(?!https:)([\w./-]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_headings_lead_somewhere(page):
    for name, heading in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8")):
        text = (page.parent / (name or page.name)).read_text("utf-8")
        assert heading in map(anchor, re.findall(r"^#+ (.+)", text, re.MULTILINE)), name


def test_the_contents_list_every_page_and_each_workspace_has_one():
    listed = [page for _, page in outline() if page]
    assert sorted(listed) == sorted(page.name for page in PAGES[1:])
    assert {tab.help_page for tab in TABS.values()} <= set(listed)
    assert "(docs/README.md)" in PAGES[0].read_text("utf-8")


def test_each_part_begins_with_a_picture_and_the_readme_leads_there():
    first_pages = [page for (_, before), (_, page) in pairwise(outline()) if not before]
    assert len(first_pages) == 6
    for page in first_pages:
        assert "](images/" in (ROOT / "docs" / page).read_text("utf-8")
        assert f"(docs/{page})" in PAGES[0].read_text("utf-8")


def test_what_the_examples_import_exists():
    manual, imported = "".join(page.read_text("utf-8") for page in PAGES), {}
    exec("\n".join(re.findall(r"^from engine.*", manual, re.MULTILINE)), imported)
    assert {"Breakpoint", "Playback", "Timeline", "measure"} <= imported.keys()


def test_the_python_examples_run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/scripting.md").read_text("utf-8")
    for code in re.findall("```python\n(.*?)```", page, re.DOTALL):
        exec(code, {})
    assert "[(2, '110', [0, 1]), (1, '000', [2])]" in capsys.readouterr().out


def test_the_setup_and_lesson_examples_open(tmp_path):
    (tmp_path / "items.csv").write_text("value,weight,capacity\n3,2,4\n4,3,4\n")
    (tmp_path / "setup.toml").write_text(example("docs/setups.md", "toml"))
    (tmp_path / "lesson.toml").write_text(example("docs/lessons.md", "toml"))
    assert engine.run(engine.load(tmp_path / "setup.toml")).summary["best_fitness"] == 4
    assert list(read_lesson(tmp_path / "lesson.toml").pages[0].answers) == ["Yes", "No"]


def test_the_imports_of_the_first_manual_still_work():
    script = (
        "from engine import edits as same\n"
        "from engine.simulation.debugging import edits\n"
        "from engine.simulation.debugging.ancestry import ancestry\n"
        "from engine.simulation.debugging.breakpoints import Breakpoint\n"
        "from engine.simulation.playback import Playback\n"
        "from engine.simulation.timeline import Timeline\n"
        "import engine\n"
        "old = edits, ancestry, Breakpoint, Playback, Timeline\n"
        "print(old == (same, engine.ancestry, engine.Breakpoint, engine.Playback, engine.Timeline))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"True"
