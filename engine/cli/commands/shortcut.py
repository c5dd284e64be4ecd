"""The `muga shortcut` command."""

from engine.support.errors import InputError


def command() -> None:
    """Add MuGA to the desktop's menu, and let a double click open .muga files."""
    from engine.cli import launchers

    try:
        print(f"Added {launchers.install()}")
    except OSError as error:
        cause = ": ".join(filter(None, (error.filename, error.strerror)))
        raise InputError(f"the shortcut cannot be added: {cause}.") from None
