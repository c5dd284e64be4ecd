import random

import pytest

import engine
from engine.support.errors import InputError


@pytest.mark.parametrize("name", engine.presets())
def test_a_saved_preset_opens_as_the_same_setup(name, tmp_path):
    setup = engine.load(name)
    setup.save(tmp_path / "setup.toml")
    assert engine.load(tmp_path / "setup.toml") == setup


def test_naming_another_component_drops_the_old_parameters_in_any_order():
    changes = {"replacement.elites": 2, "replacement.name": "generational"}
    assert engine.load("mga-mz1", changes)["replacement"] == {"name": "generational", "elites": 2}
    assert (
        engine.load("mga-mz1", {"replacement.name": "tournament"})["replacement.ties"] == "parent"
    )


def test_only_the_stop_rules_given_apply():
    setup = engine.load({"problem": {"name": "onemax", "length": 8}, "stop": {"generations": 300}})
    assert engine.run(setup).summary["generations"] == 300


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mutation.probabilty": 0.1}, "mutation.probabilty. Did you mean 'probability'"),
        ({"mutaton.probability": 0.1}, "Did you mean 'mutation'"),
        ({"mutation.probability": 2}, "mutation.probability must be a number from 0 to 1"),
        ({"mutation.probability": float("nan")}, "from 0 to 1"),
        ({"population.size": 0}, "from 1 to"),
        ({"population.size": 1.5}, "whole number"),
        ({"population.size": True}, "whole number"),
        ({"population.kind": "multi"}, "one of multiset, simple"),
        ({"selection.name": "tournamnet"}, "Did you mean 'tournament'"),
        ({"selection": "tournament"}, "must be a table"),
        ({"crossover.name": "order"}, "does not work on bits"),
        ({"seed": -1}, "seed must be"),
        ({"algorithm": ""}, "algorithm must be"),
        ({"algorithm": 0}, "algorithm must be"),
        ({"format": "1"}, "without quotes"),
        ({"format": 3}, "reads formats up to 2"),
        ({"problem": None}, "problem.name is missing"),
        ({"population.first": ["01"]}, "2 genes, not 33"),
        ({"population.kind": "simple", "population.radius": 0.1}, "must be 0 unless"),
        ({"problem": {"name": "onemax", "length": 10**6}, "population.size": 10**6}, "the limit"),
        ({"population.size": 10**6, "population.radius": 0.1}, "pairs of genotypes"),
        ({"population.size": 10**6, "replacement.name": "join"}, "pairs of genotypes"),
        ({"problem": {"name": "knapsack", "file": "a\0"}}, "not the path of a file"),
        ({"problem": {"name": "knapsack", "file": "~no-one/items.csv"}}, "cannot be read"),
    ],
)
def test_bad_input_names_the_key_and_what_is_accepted(changes, message):
    with pytest.raises(InputError, match=message):
        engine.load("mga-mz1", changes)


def test_a_file_saved_on_windows_opens(tmp_path):
    path = tmp_path / "é.toml"
    path.write_bytes('\ufeffseed = 3\r\n[problem]\r\nname = "mz1" # café\r\n'.encode())
    assert engine.load(path) == engine.load({"seed": 3, "problem": {"name": "mz1"}})


def test_broken_toml_names_the_file_and_line(tmp_path):
    (tmp_path / "bad.toml").write_text("[problem]\nname = mz1\n")
    with pytest.raises(InputError, match=r"bad\.toml.*line 2"):
        engine.load(tmp_path / "bad.toml")


def test_a_no_break_space_from_a_web_page_is_shown(tmp_path):
    (tmp_path / "pasted.toml").write_bytes("seed = 1\r\nformat =\xa01\r\n".encode())
    with pytest.raises(InputError, match=r"That line is 'format =\\xa01'"):
        engine.load(tmp_path / "pasted.toml")


def test_a_damaged_file_gives_a_setup_or_a_message(tmp_path):
    path, chance = tmp_path / "setup.toml", random.Random(1)
    texts = [engine.load(name).toml() for name in ("mga-knapsack", "salesman", "radius-mz1")]
    junk = ["", "-1", "nan", "1e999", "9" * 5000, "[" * 5000, "[]", "{}", "''", "true", "12:00:00"]
    refused = 0
    for _ in range(300):
        words = chance.choice(texts).replace("\n", " \n ").split(" ")
        words[chance.randrange(len(words))] = chance.choice(junk)
        path.write_text(" ".join(words))
        try:
            assert engine.load(path).toml()
        except InputError as error:
            refused += str(error).startswith(str(path))
    assert refused > 150
