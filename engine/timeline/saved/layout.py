"""What the writer and the reader of `.muga` files agree on."""

SUFFIX = ".muga"
KIND = "muga-run"
FORMAT = 2
MANIFEST = "run.json"
ROW_TABLES = ("population", "archive", "champion")
MAX_UNPACKED_BYTES = 4 << 30
MAX_MANIFEST_BYTES = 256 << 20
