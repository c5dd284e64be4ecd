"""A digest of what a user's fitness function can be seen to depend on."""

import hashlib
import io
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

from engine.core.problem import Problem
from engine.plugins.file_watching import UNSEEN, files_read
from engine.plugins.fitness import PythonProblem
from engine.plugins.neighbours import is_users_file


def inputs_digest(problem: Problem, earlier: str = "") -> str:
    """A digest of a fitness function's code, its globals, its helpers and the files it has read.

    The files' names follow it, a line each, and an `earlier` result adds its own. It is empty if
    something cannot be examined, such as another program that the function runs.
    """
    files = sorted({*files_read(problem), *earlier.split("\n")[1:]})
    if not isinstance(problem, PythonProblem) or UNSEEN in files:
        return ""
    source, stream = problem.code.source, io.BytesIO()
    constraints = [each.function for each in problem.constraining]
    try:
        _Examiner(stream, source.path.parent).dump(
            (source.digest, problem.code.function, dict(problem.settings), files, *constraints)
        )
    except Exception:  # pickling runs users' own methods, which may raise anything
        return ""
    return "\n".join([hashlib.sha256(stream.getbuffer()).hexdigest(), *files])


class _Examiner(pickle.Pickler):
    """Writes users' functions, classes and modules by value, and files by size and date."""

    def __init__(self, stream: io.BytesIO, folder: Path) -> None:
        super().__init__(stream)
        self.fast = True  # so that equal values give equal bytes, whichever objects they share
        self._folders = Path(), folder
        self._seen: dict[int, object] = {}

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, str | PurePath):
            return repr((str(value), *self._stamps(str(value)))).encode()
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if not isinstance(value, FunctionType | ModuleType | type):
            return None
        if id(value) in self._seen or not _is_users(value):
            return f"{getattr(value, '__module__', '')}.{value.__name__}".encode()
        self._seen[id(value)] = value
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            code = [*self._parts(value.__code__, value.__globals__)]
            return code, cells, value.__defaults__, value.__kwdefaults__
        members = vars(value).items()
        own = [item for item in members if callable(item[1]) or not item[0].startswith("__")]
        return own, getattr(value, "__bases__", ())

    def _parts(self, code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
        yield code.co_code
        for constant in code.co_consts:
            yield [*self._parts(constant, scope)] if isinstance(constant, CodeType) else constant
        for name in code.co_names:
            # The name may also be that of a module which the function imports when it is called.
            yield f"{name}.py", scope.get(name)

    def _stamps(self, name: str) -> Iterator[tuple[int, int]]:
        for folder in self._folders:
            with suppress(OSError, ValueError):
                if (folder / name).is_file():
                    status = (folder / name).stat()
                    yield status.st_size, status.st_mtime_ns


def _is_users(value: FunctionType | ModuleType | type) -> bool:
    if isinstance(value, FunctionType):
        file = value.__code__.co_filename
    else:
        module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
        is_notebook = module is None or module.__name__ == "__main__"
        file = "notebook" if is_notebook else getattr(module, "__file__", None) or ""
    return bool(file) and is_users_file(file)
