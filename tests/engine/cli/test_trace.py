import json
from html.parser import HTMLParser

import pytest

import engine
from engine.playback import Playback, handout


def rows(simulation):
    snapshot = simulation.snapshot()
    text = snapshot.problem.encoding.text
    return list(zip(snapshot.copies, map(text, snapshot.genes), snapshot.fitness, strict=True))


def traced(muga, *arguments):
    status, out, err = muga("trace", *arguments, "--json")
    assert (status, err) == (0, "")
    return json.loads(out)


def test_json_holds_the_two_generations_and_the_windows_events(muga):
    data = traced(muga, "classroom", "--generation", 3)
    simulation = engine.Simulation(engine.load("classroom"))
    simulation.step(2)
    before, playback = rows(simulation), Playback(simulation.trace())
    for name, expected in (("before", before), ("after", rows(simulation))):
        assert [(row["copies"], row["genotype"], row["fitness"]) for row in data[name]] == expected
    assert [(event["stage"], event["kind"], event["text"]) for event in data["events"]] == [
        (event.stage, event.kind, event.text) for event in playback.events
    ]
    printed = muga("trace", "classroom", "--generation", 3)[1]
    assert all(event.text in printed for event in playback.events)


def test_a_saved_run_is_traced_in_its_past_and_beyond_its_end(muga, tmp_path):
    assert muga("run", "classroom", "--save", tmp_path / "run.muga")[0] == 0
    for generation in (7, 45):
        arguments = "--generation", generation
        assert traced(muga, tmp_path / "run.muga", *arguments) == traced(
            muga, "classroom", *arguments
        )


def test_filters(muga):
    whole = traced(muga, "classroom")
    parent = whole["before"][2]
    found = traced(muga, "classroom", "--stage", "selection", "--genotype", parent["genotype"])
    assert found["events"]
    assert found["events"] == [
        event
        for event in whole["events"]
        if event["kind"] == "tournament" and "P2" in event["rows"]
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--generation", "0"], "--generation must be from 1"),
        (["--stage", "mutaton"], "Did you mean 'mutation'"),
        (["--genotype", "012*"], "every gene must be 0 or 1"),
        (["--set", "population.size=500000"], "too many to follow"),
        (["--html", "missing/folder/page.html"], "cannot be written"),
    ],
)
def test_bad_input_names_its_cause(muga, arguments, message):
    status, out, err = muga("trace", "classroom", *arguments)
    assert (status, out) == (2, "") and message in err


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.pieces, self.tags, self.links = [], set(), []
        self.feed(text)
        self.text = "".join(self.pieces)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.pieces.append(data)


def test_the_hand_out_holds_every_event_and_needs_no_other_file(muga, tmp_path):
    data = traced(muga, "classroom", "--html", tmp_path / "page.html")
    page = Page((tmp_path / "page.html").read_text("utf-8"))
    assert all(event["text"] in page.text for event in data["events"])
    assert all(row["genotype"] in page.text for row in data["before"] + data["after"])
    assert all(link.startswith("#") for link in page.links) and "script" not in page.tags


def test_a_plug_ins_words_stay_text_in_the_hand_out(muga, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import engine\n@engine.mutation(engine.Bits)\ndef mine(genes, rng, note: str = '<u>'):\n"
        "    '''<script>1</script>'''\n    return 1 - genes\n"
    )
    arguments = "--plugin", tmp_path / "mine.py", "--set", "mutation.name=mine"
    traced(muga, "classroom", *arguments, "--html", tmp_path / "page.html")
    page = Page((tmp_path / "page.html").read_text("utf-8"))
    assert "<script>1</script>" in page.text and not page.tags & {"script", "u"}


def test_a_large_hand_out_says_what_it_leaves_out():
    setup = engine.load("classroom", {"population.size": 320, "problem.length": 200})
    page = handout.handout(Playback(engine.Simulation(setup).trace()))
    assert "20 more rows are not printed" in page
    assert "21 more events are not printed" in page
    assert "The last 72 genes" in page
