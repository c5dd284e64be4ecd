"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from engine.support.errors import InputError
from engine.support.limits import MAX_FILE_BYTES


class WriteError(InputError):
    """A file cannot be written. Whatever was at its path is still there."""

    @classmethod
    def of(cls, path: str | Path, error: OSError) -> "WriteError":
        # Windows refuses to replace a file that Excel, for one, has open.
        is_held = isinstance(error, PermissionError) and os.path.isfile(path)
        cure = " If another program, such as a spreadsheet, has it open, close it there."
        return cls(f"{path}: cannot be written: {error.strerror}.{cure if is_held else ''}")


@dataclass(frozen=True)
class DataFile:
    """A file's content, read once, so that a run never depends on the disk again."""

    path: Path
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: str | Path) -> "DataFile":
        try:
            with open(path, "rb") as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
        except ValueError:
            raise InputError(f"{str(path)!r} is not the path of a file.") from None
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
        return cls(Path(os.path.abspath(path)), content)

    @property
    def name(self) -> str:
        return self.path.name


def spreadsheet_text(text: str) -> str:
    """A user's text for a CSV cell, marked so that no spreadsheet runs it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` once it is completely written."""
    try:
        if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):
            yield Path(path)  # a device or a pipe is written to, never replaced
        else:
            yield from _draft_of(Path(os.path.realpath(path)))
    except BrokenPipeError:
        raise  # its reader has had enough, which is no fault of the path
    except OSError as error:
        raise WriteError.of(path, error) from None


def _draft_of(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        yield draft
        with open(draft, "r+b") as stream:
            os.fsync(stream.fileno())
        with suppress(OSError):  # there is no old file, or the disk knows no permissions
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        if draft.exists():
            draft.unlink()
