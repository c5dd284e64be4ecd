"""A problem file's content: unpacked, decoded and split into tables."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from engine.problems.files.tables import SAMPLE_ROWS, CellTable
from engine.problems.files.workbooks import is_workbook, read_sheets
from engine.support.errors import InputError
from engine.support.files import DataFile
from engine.support.limits import MAX_FILE_BYTES

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"BZh[1-9]": bz2.open,
}


class ProblemFile:
    """A file's content in the forms that readers want, each worked out once."""

    def __init__(self, file: DataFile, legacy: bool) -> None:
        self.name, self._content, self._legacy = file.name, _unpacked(file), legacy

    @cached_property
    def text(self) -> str:
        """The file's text with every line end as a line feed. A workbook's text is empty."""
        from charset_normalizer import from_bytes

        if is_workbook(self._content):
            return ""
        # Tables hold too few letters to tell code pages apart, so the text is not judged: of the
        # encodings that spreadsheets write, the first that decodes it is taken.
        decoded = from_bytes(
            self._content, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS
        ).best()
        if decoded is None:
            cause = "neither a spreadsheet nor text that can be read. Save it as xlsx or in UTF-8."
            raise InputError(f"{self.name}: {cause}", "problem.file")
        return io.StringIO(str(decoded), newline=None).read()

    @cached_property
    def tables(self) -> list[CellTable]:
        """The one table of a text file, or a workbook's visible sheets that hold numbers."""
        if is_workbook(self._content):
            tables = read_sheets(self.name, self._content, self._legacy)
        else:
            tables = [CellTable.of_text(self.name, self.text, legacy=self._legacy)]
        tables = [table for table in tables if table.rows]
        if not tables:
            raise InputError(f"{self.name}: the file is empty.", "problem.file")
        with_data = [t for t in tables if any(row.is_data for row in t.rows[:SAMPLE_ROWS])]
        return with_data or tables[:1]

    def only_table(self, held: str, suits: Callable[[CellTable], object]) -> CellTable:
        """The one table that suits a reader. `held` names what the reader looks for."""
        tables = self.tables
        if len(tables) > 1:
            tables = list(filter(suits, tables)) or tables
        if len(tables) > 1:
            cause = f"{len(tables)} sheets could hold the {held}. Save the one you mean by itself."
            raise InputError(f"{self.name}: {cause}", "problem.file")
        return tables[0]


def _unpacked(file: DataFile) -> bytes:
    opener = next((f for magic, f in _OPENERS.items() if re.match(magic, file.content)), None)
    if opener is None:
        return file.content
    try:
        with opener(io.BytesIO(file.content)) as stream:
            content: bytes = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = f"this compressed file is damaged or cut short ({error})."
        raise InputError(f"{file.name}: {cause}", "problem.file") from None
    if len(content) > MAX_FILE_BYTES:
        cause = f"unpacks to more than the limit of {MAX_FILE_BYTES >> 20} MB."
        raise InputError(f"{file.name}: {cause}", "problem.file")
    return content


def opened(file: DataFile, legacy: bool = False) -> ProblemFile:
    """The file's content, which is cached because both recognising and reading it need it."""
    return _opened(file, legacy)


_opened = lru_cache(maxsize=2)(ProblemFile)
