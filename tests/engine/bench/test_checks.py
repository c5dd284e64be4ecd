import json
import math
from dataclasses import fields, replace
from unittest.mock import patch

import numpy as np
import pytest

import engine
from engine.bench import Check, Subject, Verdict, check_components, check_operator, watchdog
from engine.bench.checks.chance import FALSE_ALARM, could_be
from engine.compiler.kernels import Hook, call
from engine.core.encoding import ENCODINGS
from engine.core.registry import lookup
from engine.operators import selection
from engine.playback import chances
from engine.stages.operator import Operator
from tests.faults import FAULTY, SOUND, write


@pytest.mark.parametrize("name", FAULTY)
def test_muga_check_reports_a_planted_fault(name, muga, tmp_path, monkeypatch):
    check, words, source = FAULTY[name]
    if "hangs" in name:
        monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 1)
    status, output, _ = muga("check", write(tmp_path, source), "--json")
    (component,) = json.loads(output)["components"]
    (failure,) = [each for each in component["checks"] if each["verdict"] == "failed"]
    assert (status, failure["check"]) == (1, check.lower())
    assert words in failure["message"]
    assert failure["example"]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_plug_in_raises_no_alarm(name, tmp_path):
    (report,) = check_components(engine.load_plugin(write(tmp_path, SOUND[name])))
    assert not report.failures + report.warnings, report.text()


def test_the_text_report_has_an_example_and_does_not_blame_the_return(muga, tmp_path):
    path = write(tmp_path, SOUND["caps_copies"], FAULTY["repeats_cities"][2], "print('noise')")
    status, output, errors = muga("check", path)
    assert (status, errors) == (1, "noise\n")
    assert "FAILED   Gives valid results" in output
    assert "return one_cut(first, second, rng)" not in output and "first child" in output
    assert output.endswith("Failed: repeats-cities.\n")


def test_bounds_come_from_the_option_or_the_files_problem(muga, tmp_path):
    source = """
@engine.mutation(engine.Reals)
def redraw(genes, rng):
    genes[rng.integers(len(genes))] = rng.uniform(10, 20)
    return genes
"""
    problem = "@engine.problem(engine.Reals(4, 10, 20))\ndef total(genes): return genes.sum()"
    assert muga("check", write(tmp_path, source))[0] == 1
    assert muga("check", write(tmp_path, source), "--bounds", 10, 20)[0] == 0
    assert muga("check", write(tmp_path, source, problem))[0] == 0
    assert muga("check", write(tmp_path, source), "--bounds", 20, 10)[0] == 2


@pytest.mark.parametrize(
    ("value", "words"),
    [("lower[i] + upper[i] - genes[i]", "Nothing failed"), ("upper[i] + 1", "outside 0 to 9")],
)
def test_a_plug_in_on_integers_is_checked(value, words, muga, tmp_path):
    source = f"""
@engine.mutation(engine.Integers)
def mirror(genes, rng, lower, upper):
    i = rng.integers(len(genes))
    genes[i] = {value}
    return genes
"""
    assert words in " ".join(muga("check", write(tmp_path, source))[1].split())


def test_an_encoding_is_checked_once_it_is_defined(tmp_path):
    source = """
class Dice(engine.Integers):
    name = "dice"

    @classmethod
    def example(cls, length):
        return cls(length, 1, 6)

@engine.mutation(engine.Integers)
def zero(genes, rng):
    genes[rng.integers(len(genes))] = 0
    return genes
"""
    with patch.dict(ENCODINGS):
        (report,) = check_components(engine.load_plugin(write(tmp_path, source)))
    assert "outside 1 to 6" in report[Check.VALID].message


@pytest.mark.parametrize(
    ("text", "words"), [(None, "missing.py"), ("def f(:", "line 1"), ("x = 1", "no plug-in")]
)
def test_a_file_that_cannot_be_checked_is_bad_input(text, words, muga, tmp_path):
    path = tmp_path / "missing.py"
    if text:
        path.write_text(text)
    status, output, errors = muga("check", path)
    assert (status, output) == (2, "")
    assert words in errors and "Traceback" not in errors


@pytest.mark.parametrize(
    ("check", "words", "source"),
    [
        (
            Check.CHANGES,
            "take a `.copy()`",
            "@engine.crossover(engine.Bits)\ndef views(a, b, rng):\n"
            "    i = rng.integers(len(a))\n    a[i:], b[i:] = b[i:], a[i:]\n    return a, b",
        ),
        (
            Check.DIRECTION,
            "gets worse",
            "@engine.selection\ndef worst(fitness, copies, count):\n"
            "    return np.full(count, fitness.argmin())",
        ),
        (
            Check.DIRECTION,
            "gets worse",
            "@engine.replacement\ndef worst(fitness):\n    return fitness.argsort()",
        ),
        (Check.CHANGES, "never struck", "@engine.extinction\ndef calm(fitness):\n    return False"),
        (Check.VARIES, "same", "@engine.problem(engine.Bits(4))\ndef flat(genes):\n    return 1"),
    ],
)
def test_a_likely_mistake_is_a_warning_and_no_failure(check, words, source, tmp_path):
    (report,) = check_components(engine.load_plugin(write(tmp_path, source)))
    assert not report.failures, report.text()
    assert report[check].verdict is Verdict.WARNING and words in report[check].message


def spoiled(role, name, damage):
    """A built-in whose stage then does what only a kernel could: no plug-in gets at the tables."""

    class Spoiled(Operator):
        def hook(self, run, encoding, arguments):
            sound = super().hook(run, encoding, arguments)
            return Hook.python(lambda: call(sound, run) + (damage(run) or 0), run.fail)

    sound = lookup(role, name)
    return Subject.of(Spoiled(*(getattr(sound, field.name) for field in fields(sound))))


@pytest.mark.parametrize(
    ("role", "name", "damage", "check", "words"),
    [
        ("mutation", "one-bit", lambda r: r.population.score.fill(7), Check.UNTOUCHED, "itself"),
        ("mutation", "one-bit", lambda r: r.brood.score.fill(0), Check.VALID, "kept its parent's"),
        ("mutation", "one-bit", lambda r: r.brood.genes.fill(-1), Check.VALID, "spare bit"),
        ("mutation", "swap", lambda r: r.brood.genes.fill(0), Check.VALID, "lacks 1"),
        ("mutation", "gaussian", lambda r: r.brood.reals.fill(math.nan), Check.VALID, "outside"),
        ("selection", "uniform", lambda r: r.pool.fill(-1), Check.VALID, "0 valid rows"),
        ("rescaling", "fixed", lambda r: r.population.copies.fill(0), Check.VALID, "one copy"),
        ("replacement", "best", lambda r: r.survivors.score.fill(99), Check.VALID, "another's"),
    ],
)
def test_a_broken_kernel_would_fail(role, name, damage, check, words):
    finding = check_operator(spoiled(role, name, damage))[check]
    assert finding.failed and words in finding.message


def test_a_selection_that_strays_from_its_formula_fails(monkeypatch):
    subject, formula = Subject.named("selection", "rank"), chances.FORMULAS[selection.rank]
    monkeypatch.setitem(chances.FORMULAS, selection.rank, lambda rows, pressure: formula(rows, 1.6))
    assert check_operator(subject)[Check.THEORY].failed
    assert not check_operator(replace(subject, values={"pressure": 1.6})).failures


@pytest.mark.parametrize("rate", [0.0002, 0.02, 0.5, 0.75, 0.999])
def test_the_chance_of_a_false_alarm_is_as_stated(rate):
    from scipy.stats import binom

    counts = np.arange(5001)
    refused = [not could_be(count / 5000, 5000, rate, rate) for count in counts]
    assert 0 < binom.pmf(counts[refused], 5000, rate).sum() <= FALSE_ALARM
