"""The first text of a new plug-in file."""

import keyword
import re
import tomllib
from pathlib import Path
from string import Template

import resources
from engine.core.parameters import hyphenated
from engine.core.registry import components
from engine.support.files import replacing

ENCODINGS = ("bits", "reals", "permutation")
ROLES_WITH_ENCODING = ("problem", "crossover", "mutation")


def template(role: str, encoding: str, name: str) -> str:
    """A file with one function of that name, which works as it is."""
    texts = tomllib.loads((resources.FOLDER / "templates" / "plugins.toml").read_text("utf-8"))
    body = texts[role][encoding if role in ROLES_WITH_ENCODING else "any"]
    imports = "import numpy as np\n\n" * ("np." in body) + "import engine"
    return Template(texts["heading"] + body).substitute(name=name, imports=imports)


def write_template(path: Path, role: str, encoding: str) -> None:
    """The function is named after the file, as far as that name is legal and free."""
    name = "_".join(re.findall("[a-z0-9]+", path.stem.lower())) or role
    while (
        not name.isidentifier()
        or keyword.iskeyword(name)
        or name in ("engine", "np", "len", "min")  # the templates use them
        or hyphenated(name) in components(role)
    ):
        name = f"my_{name}"
    with replacing(path) as draft:
        draft.write_text(template(role, encoding, name), "utf-8")
