"""launch.py says plainly where MuGA cannot be installed, and leaves pip alone."""

from types import SimpleNamespace

import pytest

import launch


@pytest.fixture
def computer(monkeypatch):
    def pretend(system, machine, version, python=(3, 12), bits=64):
        facts = SimpleNamespace(
            machine=lambda: machine,
            mac_ver=lambda: (version,),
            libc_ver=lambda: ("glibc", version),
            python_version=lambda: "{}.{}".format(*python),
        )
        interpreter = SimpleNamespace(
            platform=system, version_info=python, maxsize=2 ** (bits - 1) - 1, exit=launch.sys.exit
        )
        monkeypatch.setattr(launch, "platform", facts)
        monkeypatch.setattr(launch, "sys", interpreter)
        monkeypatch.setattr(launch, "install", lambda _extras: launch.sys.exit("installing"))

    return pretend


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        (("darwin", "x86_64", "14.5"), "Apple silicon"),
        (("darwin", "arm64", "13.6.1"), "macOS 14 .* this is 13.6.1"),
        (("darwin", "arm64", "14.0", (3, 9)), "this is 3.9"),
        (("linux", "x86_64", "2.31"), "glibc 2.34"),
        (("linux", "aarch64", "2.36"), "glibc 2.39"),
        (("win32", "AMD64", "", (3, 16)), "this is 3.16"),
        (("win32", "AMD64", "", (3, 12), 32), "64-bit"),
        (("darwin", "arm64", "14.0"), "installing"),
        (("darwin", "arm64", "26.1", (3, 15)), "installing"),
        (("linux", "x86_64", "2.34"), "installing"),
        (("win32", "AMD64", "", (3, 11)), "installing"),
    ],
)
def test_only_a_computer_that_has_wheels_gets_as_far_as_pip(computer, facts, message):
    computer(*facts)
    with pytest.raises(SystemExit, match=message):
        launch.main([])
