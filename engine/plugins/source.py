"""The text that a plug-in came from, as it was when it ran."""

import hashlib
import inspect
import linecache
import os
import uuid
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from engine.compiler.kernels import Function
from engine.support.errors import InputError
from engine.support.files import DataFile


@dataclass(frozen=True)
class Source:
    filename: str
    """The name that tracebacks give. A notebook's cell has one too."""
    text: str = field(repr=False)
    is_plugin_file: bool = True
    """It is False for a script or notebook, which must never be run again to get its functions."""

    @classmethod
    def read(cls, path: str | Path) -> "Source":
        """Reads a file without running it."""
        file = DataFile.read(path)
        try:
            return cls(str(file.path), decode_source(file.content))
        except (SyntaxError, UnicodeError, LookupError):
            raise InputError(f"{path}: not Python text in UTF-8. Save it as UTF-8.") from None

    @classmethod
    def around(cls, function: Function) -> "Source":
        """Returns the script, module or cell that defines a function."""
        filename = inspect.unwrap(function).__code__.co_filename
        linecache.checkcache(filename)
        return cls(filename, "".join(linecache.getlines(filename)), is_plugin_file=False)

    @property
    def path(self) -> Path:
        return Path(self.filename)

    @property
    def is_on_disk(self) -> bool:
        return self.is_plugin_file or os.path.isfile(self.filename)

    @cached_property
    def digest(self) -> str:
        """A hash of the text, which does not depend on the file's line endings."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    def line(self, number: int) -> str:
        return "".join(self.text.split("\n")[number - 1 : number])


@dataclass(frozen=True)
class PluginFile:
    """One loading of a plug-in file, with all that another process needs to repeat it."""

    source: Source
    neighbours: dict[str, Source] = field(compare=False, repr=False)
    """The user's own modules that it imports, by name."""
    generators: tuple[Any, Any] = field(compare=False, repr=False)
    """The state of `random` and `np.random` before it ran."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    """The token tells two loadings of one text apart, since its data may have changed."""

    @property
    def module_name(self) -> str:
        """Each version is its own module, so earlier generations keep the code that made them."""
        return f"muga_plugin_{self.source.digest[:16]}"
