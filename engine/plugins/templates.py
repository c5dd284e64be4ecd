"""The first text of a new plug-in file."""

import keyword
import re
import tomllib
from pathlib import Path
from string import Template

import resources
from engine.core.encoding import ENCODINGS as ENCODING_CLASSES
from engine.core.parameters import hyphenated
from engine.core.registry import components
from engine.stages.roles import WRITABLE_ROLES
from engine.support.files import replacing

ROLES_WITH_ENCODING = ("problem", "initialisation", "crossover", "mutation")
KINDS = (*WRITABLE_ROLES, "adaptive_mutation")
"""What there is a template for."""
components("mutation")  # listing operators imports every encoding
# A subclass that keeps its parent's name, and so its operators, is represented by that parent.
_CLASSES = {kind.name: kind.__name__ for kind in reversed(ENCODING_CLASSES.values())}
ENCODINGS = tuple(sorted(_CLASSES))


def template(role: str, encoding: str, name: str) -> str:
    """Returns the text of a file with one function of that name, which works as it is."""
    texts = tomllib.loads((resources.FOLDER / "templates" / "plugins.toml").read_text("utf-8"))
    body = texts[role].get(encoding, texts[role]["any"])
    imports = "import numpy as np\n\n" * ("np." in body) + "import engine"
    values = {"name": name, "imports": imports, "encoding": _CLASSES[encoding]}
    return Template(texts["heading"] + body).substitute(values)


def write_template(path: Path, role: str, encoding: str) -> None:
    """Write a template. Its function is named after the file, if that name is legal and free."""
    name = "_".join(re.findall("[a-z0-9]+", path.stem.lower())) or role
    while (
        not name.isidentifier()
        or keyword.iskeyword(name)
        or name
        in ("engine", "np", "len", "min", "range", "list", "adapt")  # the templates use them
        or hyphenated(name) in components(role.removeprefix("adaptive_"))
    ):
        name = f"my_{name}"
    with replacing(path) as draft:
        draft.write_text(template(role, encoding, name), "utf-8")
