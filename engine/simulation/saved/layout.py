"""What the writer and the reader of `.muga` files agree on."""

import hashlib
from dataclasses import dataclass

SUFFIX = ".muga"
KIND = "muga-run"
FORMAT = 1
MANIFEST = "run.json"
ROW_TABLES = ("population", "archive", "champion")
MAX_UNPACKED_BYTES = 4 << 30
MAX_MANIFEST_BYTES = 256 << 20


@dataclass(frozen=True)
class NeededPlugin:
    """A component that is not MuGA's own. The file holds none of its code."""

    role: str
    name: str
    path: str
    """Its plug-in file; empty if a script defined it."""
    sha256: str


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
