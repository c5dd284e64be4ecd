"""Follows docs/tutorial.md: saves each listing, runs each command, and expects what it shows."""

import doctest
import os
import re
import runpy
import shlex
from pathlib import Path

import engine
from engine.core.registry import unregister
from engine.plugins.loading import plugins

DOCS = Path(__file__).parents[1] / "docs"
LISTING = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def test_the_tutorial_does_what_it_says(tmp_path, monkeypatch, muga, capsys):
    monkeypatch.chdir(tmp_path)
    ran = []
    for language, text in LISTING.findall((DOCS / "tutorial.md").read_text("utf-8")):
        if language != "console":
            Path(text.partition("\n")[0].removeprefix("# ")).write_text(text)
            continue
        for command, expected in re.findall(r"\$ (.*)\n([^$]*)", text):
            for plugin in plugins():  # each command is a new launch
                unregister(plugin)
            program, *arguments = shlex.split(command)
            if program == "python":
                runpy.run_path(*arguments)
                output = capsys.readouterr().out
            else:
                status, *streams = muga(*arguments)
                output = "".join(streams).replace(os.sep, "/")
                assert status == expected.startswith("muga:"), output
            assert doctest.OutputChecker().check_output(
                f"{expected}...", output + "\n.", LOOSELY
            ), output
            ran.append(arguments[0])
    assert ran == ["run", "check", "look.py", "look.py", "check", "run", "study"]
    assert Path("results/report.html").exists()


def test_the_example_of_the_reference_runs():
    names = {}
    exec(LISTING.findall((DOCS / "plugins.md").read_text("utf-8"))[0][1], names)
    setup = names["setup"].changed({"seed": 1, "stop.evaluations": 2000})
    assert engine.run(setup).summary["best_fitness"] > 12
