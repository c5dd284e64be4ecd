"""Gathers the subcommands, and turns errors into one message and an exit status."""

import errno
import importlib
import io
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

import engine
from engine.cli import commands
from engine.cli.output import say
from engine.support.errors import OUT_OF_MEMORY, InputError, RunError

_OUTPUT_FAILURES = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"muga {engine.__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Genetic algorithms whose populations are multisets. `muga-gui` opens the window."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_overview)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(
            importlib.import_module(f"{commands.__name__}.{module.name}").command
        )
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """The exit status is 0 on success, 1 when a run or a check fails, and 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a user's names may not fit a pipe's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(str(message))
            try:
                build_app()(args=arguments, prog_name="muga")
            finally:
                print(end="", flush=True)  # a failure to write then shows here, and not at exit
    except (InputError, RunError) as error:
        _fail(error, 2 if isinstance(error, InputError) else 1)
    except MemoryError:
        _fail(OUT_OF_MEMORY, 1)
    except OSError as error:
        is_unread = _is_closed_pipe(error)
        if not is_unread and error.errno not in _OUTPUT_FAILURES:
            raise
        sys.stdout = None  # otherwise Python tries again at exit, and prints a traceback
        if is_unread:
            sys.exit(1)
        _fail(f"the output cannot be written: {error.strerror}.", 1)


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports a write to a pipe that nobody reads as an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None and not sys.stdout.isatty()
    return isinstance(error, BrokenPipeError)


def _fail(message: object, status: int) -> NoReturn:
    say(str(message))
    sys.exit(status)
