"""The setups that MuGA ships, with what the comments at the top of each say about it."""

import re
from dataclasses import dataclass
from functools import cache

import resources

FIRST_PRESET = "first-run"
TOPICS = (
    "First steps",
    "Packing and choosing",
    "Tours and orderings",
    "Real numbers",
    "Many optima",
    "Several objectives",
    "Formulas and programs",
    "Other algorithms",
    "The two papers",
)


@dataclass(frozen=True)
class Preset:
    name: str
    summary: str
    title: str
    topic: str
    speed: int
    """The generations a second at which it is best watched."""
    opens_in: str
    """The workspace that shows it best."""
    schema: str
    """The schema that the debugger follows, if it opens there."""


@cache
def described_presets() -> dict[str, Preset]:
    """The presets by name, in the order of their topics. The beginner's comes first."""
    found = []
    for name, summary in resources.catalogue("presets").items():
        text = (resources.FOLDER / "presets" / f"{name}.toml").read_text("utf-8")
        facts = dict(re.findall(r"(?m)^# (title|topic|speed|opens in|schema): (.+)$", text))
        speed, opens_in = int(facts.get("speed", 15)), facts.get("opens in", "simulate")
        title, topic, schema = facts["title"], facts["topic"], facts.get("schema", "")
        found.append(Preset(name, summary, title, topic, speed, opens_in, schema))
    found.sort(key=lambda each: (TOPICS.index(each.topic), each.name != FIRST_PRESET, each.title))
    return {each.name: each for each in found}
