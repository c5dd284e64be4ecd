"""The ZIP archive that holds a saved run: opening it, reading its arrays, and reporting damage."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import Floats
from engine.core.fitness_cache import BatchKey
from engine.support.errors import InputError, within
from engine.timeline.saved.layout import (
    FORMAT,
    KIND,
    MANIFEST,
    MAX_MANIFEST_BYTES,
    MAX_UNPACKED_BYTES,
)

_OPENING = b"PK\x03\x04"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(TokenError, SyntaxError),  # from the header of an array
    *(LookupError, TypeError, ValueError, AttributeError, OverflowError, MemoryError),
)


@contextmanager
def opened(path: str | Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """A saved run's archive and manifest. Damage found while they are in use is an InputError."""
    try:
        stream = open(path, "rb")  # noqa: SIM115 (an error further on means damage)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    with stream, within(path):
        try:
            yield _unpacked(stream)
        except InputError:
            raise
        except _DAMAGE as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"this saved run is damaged: {str(cause)[:200]}.") from None


def begins_as_saved_run(stream: IO[bytes]) -> bool:
    head = stream.read(30 + len(MANIFEST))  # a ZIP entry's header, then its name
    return head.startswith(_OPENING) and head.endswith(MANIFEST.encode())


def _unpacked(stream: IO[bytes]) -> tuple[zipfile.ZipFile, dict[str, Any]]:
    foreign = InputError(
        "not a saved run. Accepted: a file written by `muga run --save` or by Save Run."
    )
    ours = begins_as_saved_run(stream)
    if not zipfile.is_zipfile(stream):
        if ours:
            raise InputError("this saved run is truncated: its end is missing. Copy it again.")
        raise foreign if stream.seek(0, 2) else InputError("not a saved run: the file is empty.")
    archive = zipfile.ZipFile(stream)
    if not ours and MANIFEST not in archive.namelist():
        raise foreign
    unpacked = sum(entry.file_size for entry in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES or archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise InputError(f"larger than a saved run may be ({MAX_UNPACKED_BYTES >> 30} GB).")
    manifest = json.loads(archive.read(MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("kind") != KIND:
        raise foreign
    if manifest["format"] not in range(1, FORMAT + 1):
        raise InputError(
            f"saved in format {str(manifest['format'])[:20]} by a newer MuGA, "
            f"{str(manifest.get('version', ''))[:20]}. This one reads up to {FORMAT}: update it."
        )
    return archive, manifest


def stored_batches(archive: zipfile.ZipFile, folder: str) -> dict[BatchKey, Floats]:
    """The journal that a fitness cache's folder holds."""
    if f"{folder}/unfinished-batches.npy" not in archive.namelist():
        return {}
    headers = read_array(archive, folder, "unfinished-batches", np.int64, None, 3).tolist()
    values, batches = read_array(archive, folder, "unfinished-fitness", np.float64, None), {}
    for evaluations, fingerprint, count in headers:
        require(0 < count <= len(values), "memos")
        batches[evaluations, fingerprint], values = values[:count], values[count:]
    return batches


def read_array(
    archive: zipfile.ZipFile, folder: str, name: str, kind: type, *shape: int | None
) -> NDArray[Any]:
    """An array that must have this type and shape. None stands for any length."""
    with archive.open(f"{folder}/{name}.npy") as stream:
        array = np.lib.format.read_array(stream, allow_pickle=False)
        require(not stream.read(1), name)  # reaching the end is what tests the checksum
    require(array.dtype == kind and array.ndim == len(shape), name)
    require(all(n in (None, got) for n, got in zip(shape, array.shape, strict=True)), name)
    return array


def require(sound: object, part: str) -> None:
    if not sound:
        raise ValueError(f"impossible values in its {part}")
