import multiprocessing
import random
import threading
from concurrent.futures import ProcessPoolExecutor

import pytest

import engine
from engine.core.registry import components
from engine.plugins.errors import LoadError, PluginWarning
from engine.plugins.loading import plugins, unload_plugin
from engine.plugins.requirements import PluginNeeded
from tests.plugin_setups import setup_with

FLIP = """
@engine.mutation(engine.Bits)
def flip_block(genes, rng, length: int = 3):
    start = rng.integers(len(genes))
    genes[start : start + length] ^= 1
    return genes
"""


def test_parameters_become_setup_keys_however_they_are_written(tmp_path):
    (tmp_path / "mine.py").write_text('''
from __future__ import annotations
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal
import engine
if TYPE_CHECKING:
    import numpy as np

@dataclass
class Table:
    rows: int = 1

@engine.mutation(engine.Bits, engine.Permutation)
def varied(
    genes: np.ndarray, /, rng: np.random.Generator = None, count=3, share=0.5, eager=True,
    scale: float = 1, mode: Literal["near", "far"] = "near", weights=(1, 0.5), probability=1,
    depth: Annotated[int, engine.Param("How deep.", 1, 9)] = 2, cap: int | None = None,
    odd: np.float64 = 2.0, table=Table(), nothing=None,
) -> np.ndarray:
    """Does little."""
    assert (count, mode, weights, table, cap) == (4, "far", (1, 0.5), Table(), None)
    assert rng.random() < 1
    return genes
''')
    (varied,) = engine.load_plugin(tmp_path / "mine.py")
    assert varied.summary == "Does little."
    assert {name: each.type for name, each in varied.parameters.items()} == {
        "count": int, "share": float, "eager": bool, "scale": float, "mode": str, "weights": list,
        "probability": float, "depth": int, "cap": int, "odd": float,
    }  # fmt: skip
    setup = setup_with(mutation={"name": "varied", "count": 4, "mode": "far"})
    setup.save(tmp_path / "setup.toml")
    assert engine.run(engine.load(tmp_path / "setup.toml")).summary["generations"] == 12
    for key, value in ("depth", 10), ("probability", 2), ("mode", "wide"):
        with pytest.raises(engine.InputError, match=f"mutation.{key} must be"):
            setup.changed({f"mutation.{key}": value})
    assert "varied" not in components("mutation", engine.Reals(2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def broken(:", "SyntaxError"),
        ("import no_such_module", "No module named"),
        ("raise SystemExit", "SystemExit"),
        ("@engine.mutation\ndef f(genes): ...", "@engine.mutation(engine.Bits)"),
        ("@engine.problem\ndef f(genes): ...", "engine.Bits(40)"),
        ("@engine.problem(engine.Bits)\ndef f(genes): ...", "engine.Bits(40)"),
        ("@engine.problem(engine.Bits(4), goal='high')\ndef f(genes): ...", '"max" or "min"'),
        ("@engine.problem(engine.Bits(4))\ndef f(genes, rng): ...", "noisy=True"),
        ("@engine.problem(engine.Bits(4))\ndef onemax(genes): ...", "built-in problem"),
        ("@engine.mutation(engine.Reals)\ndef bit_flip(genes): ...", "built-in mutation"),
        ("@engine.mutation(engine.Bits)\ndef f(genes, rng, size): ...", "'size' of f needs a"),
        ("@engine.mutation(engine.Bits)\ndef f(genes, probability=3): ...", "from 0 to 1"),
        ("@engine.mutation(engine.Bits)\ndef f(genes, name='x'): ...", "called 'name'"),
        ("@engine.crossover(engine.Bits)\ndef f(genes): ...", "(first, second, ...)"),
        ("engine.selection(lambda count: [0] * count)", "written with def"),
    ],
)
def test_a_file_that_fails_names_its_line_and_changes_nothing(plugin, muga, text, message):
    plugin(FLIP)
    before = plugins()
    path = plugin(FLIP.replace("flip_block", "other") + text, load=False)
    with pytest.raises(LoadError) as caught:
        engine.load_plugin(path)
    assert message in caught.value.failure.summary and caught.value.failure.line == 8
    assert plugins() == before
    status, _, errors = muga("list", "--plugin", path)
    assert status == 2 and f"{path}, line 8" in errors and "Traceback" not in errors


def test_a_file_without_components_or_text_is_refused(plugin, tmp_path):
    with pytest.raises(engine.InputError, match="defines no plug-in"):
        plugin("x = 1")
    with pytest.raises(engine.InputError, match="cannot be read"):
        engine.load_plugin(tmp_path / "missing.py")
    (tmp_path / "wide.py").write_text(FLIP, "utf-16")
    with pytest.raises(engine.InputError, match="UTF-8"):
        engine.load_plugin(tmp_path / "wide.py")


def test_damaged_files_give_a_clear_error_or_load(tmp_path):
    rng, whole = random.Random(1), b"import engine" + FLIP.encode()
    outcomes = set()
    for _ in range(300):
        text, place = bytearray(whole), rng.randrange(len(whole))
        text[place : place + rng.randrange(4)] = rng.randbytes(rng.randrange(3))
        (tmp_path / "mine.py").write_bytes(text)
        try:
            outcomes.add(len(engine.load_plugin(tmp_path / "mine.py")))
        except engine.InputError as error:
            assert "mine.py" in str(error)
            outcomes.add("refused")
    assert outcomes == {1, "refused"}


def test_reloading_replaces_a_files_components_and_setups_keep_theirs(plugin):
    path = plugin(FLIP)
    setup = setup_with(mutation="flip-block")
    before = engine.run(setup).final.state
    plugin(FLIP.replace("flip_block", "renamed"))
    assert [each.name for each in plugins()] == ["renamed"]
    unload_plugin(path)
    assert not plugins()
    assert engine.run(setup.changed({"record.every": 2})).final.state == before


def test_taking_the_name_of_another_plugin_is_not_silent(plugin):
    plugin(FLIP)
    with pytest.warns(PluginWarning, match="takes the place of the one in .*mine.py"):
        plugin(FLIP.replace("= 3", "= 4"), "other.py")


def test_a_plugin_may_import_its_neighbours(plugin):
    plugin("WIDTH = 17", "widths_of_mine.py", load=False)
    plugin("""
        from widths_of_mine import WIDTH
        @engine.problem(engine.Bits(WIDTH))
        def wide(genes): return 0
    """)
    assert setup_with(problem="wide").problem.encoding.length == 17


@pytest.mark.parametrize("suffix", [".toml", ".muga"])
def test_a_file_never_runs_its_plugin_and_tells_of_changed_code(plugin, muga, tmp_path, suffix):
    ran, saved = tmp_path / "ran", tmp_path / f"saved{suffix}"
    path = plugin(f"open({str(ran)!r}, 'w').close(){FLIP}")
    setup = setup_with(mutation="flip-block")
    (setup if suffix == ".toml" else engine.run(setup)).save(saved)
    unload_plugin(path)
    ran.unlink()

    further = "--set", "stop.generations=13"
    status, _, errors = muga("run", saved, *further)
    assert status == 2 and f"--plugin {path}" in errors and "changed" not in errors
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    with pytest.raises(PluginNeeded) as caught:
        engine.run(engine.load(saved, {"stop.generations": 13}))
    assert caught.value.file == saved and not caught.value.needs[0].has_changed
    assert not ran.exists()
    status, _, errors = muga("run", saved, "--plugin", path)
    assert status == 0 and "changed" not in errors

    unload_plugin(path)
    plugin(FLIP.replace("length", "width"), load=False)
    assert "has changed" in muga("run", saved, *further)[2]
    status, _, errors = muga("run", saved, "--plugin", path)
    assert status == 0 and errors.count("has changed since this was saved") == 1


def test_a_setup_moves_with_its_plugin_and_needs_none_that_it_no_longer_names(plugin, tmp_path):
    path = plugin(FLIP)
    setup_with(mutation="flip-block").save(tmp_path / "setup.toml")
    unload_plugin(path)
    assert 'path = "mine.py"' in (tmp_path / "setup.toml").read_text()
    assert not engine.load(tmp_path / "setup.toml", {"mutation.name": "bit-flip"}).plugins
    path.unlink()
    with pytest.raises(PluginNeeded, match="missing"):
        engine.load(tmp_path / "setup.toml")


@pytest.mark.parametrize("needs", ["mine.py", ["mine.py"], [{"path": 1, "components": []}], {}])
def test_a_malformed_list_of_plugins_is_refused(needs):
    with pytest.raises(engine.InputError, match="plugins must be tables"):
        engine.load({"problem": {"name": "onemax"}, "plugins": needs})


def test_a_setup_carries_its_code_to_a_fresh_process(plugin):
    weights = list(range(25))

    @engine.problem(engine.Bits(25))
    def weighted(genes, scale=1.0):
        return scale * (genes @ weights)

    path = plugin(FLIP)
    setup = setup_with(problem={"name": "weighted", "scale": 2}, mutation="flip-block")
    path.unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(engine.run, setup).result().final.state == engine.run(setup).final.state


def test_a_function_that_cannot_travel_says_what_to_do():
    lock = threading.Lock()

    @engine.problem(engine.Bits(25))
    def locked(genes):
        with lock:
            return genes.sum()

    with pytest.raises(engine.InputError, match="Put it in a plug-in file"):
        engine.Simulation(setup_with(problem="locked", evaluation={"cores": 2}))
