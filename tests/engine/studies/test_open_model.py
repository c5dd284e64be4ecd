"""Studies know algorithms, the roles in use, and encodings that were added later."""

import engine
from engine.studies.design.drafts import Draft
from engine.studies.design.pairs import pairs_of
from engine.studies.design.sweeps import sweepable_keys


def test_a_draft_writes_the_algorithm_and_only_what_departs_from_it():
    setup = engine.load("mga-royal-road")
    draft = Draft.around(setup)
    departures = {
        "mutation": {"name": "bit-flip", "probability": 0.01},
        "replacement": {"name": "tournament", "ties": "parent"},
    }
    assert draft.table("algorithms") == {
        name: {"algorithm": name, **departures} for name in ("mga", "sga")
    }
    assert draft.study().cells[0].setup.tables == setup.tables


def test_an_added_setup_is_not_changed_by_what_the_study_shares():
    setup = engine.load({"problem": {"name": "onemax"}, "algorithm": "me-ga"})
    added = Draft.read("tie-rule").with_algorithm(setup).study().cells[-1].setup
    assert all(added[role] == setup[role] for role in ("population", *setup.roles_in_use))


def test_roles_that_are_not_in_use_are_neither_swept_nor_listed(small):
    algorithms = {
        "ga": {"breeding": {"name": "mating"}, "mutation": {"probability": 0.3}},
        "random": {"breeding": {"name": "random-search"}},
    }
    study = engine.load_study(small(algorithms=algorithms))
    assert pairs_of(study.experiments[0])[0].differences == {
        "breeding.name": ("mating", "random-search")
    }
    assert "selection.size" in sweepable_keys(study)
    alone = engine.load_study(small(algorithms={"random": algorithms["random"]}))
    assert "selection.size" not in sweepable_keys(alone)


def test_a_study_on_integers_is_run_exported_and_continued(muga, tmp_path):
    Draft.around(engine.load({"problem": {"name": "mastermind"}})).save(tmp_path / "s.toml")
    out = tmp_path / "out"
    assert muga("study", tmp_path / "s.toml", "--set", "runs=2", "--out", out)[0] == 0
    assert muga("study", out, "--set", "runs=3", "--ioh", tmp_path / "ioh")[0] == 0
    results = engine.open_results(out)
    assert results.values(results.study.cells[0], "success").tolist() == [1, 1, 1]


def test_an_algorithm_that_its_label_named_survives_a_new_label():
    draft = Draft.read("multiset-extinction")
    before, after = (d.study().cells[1] for d in (draft, draft.renamed("algorithms", "sga", "old")))
    assert (before.algorithm, after.algorithm, after.setup) == ("sga", "old", before.setup)
