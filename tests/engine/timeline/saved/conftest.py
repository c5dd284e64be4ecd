import sys

import pytest

from tests.engine.plugins.conftest import plugin  # noqa: F401


@pytest.fixture
def in_tmp(tmp_path, monkeypatch):
    """Works in the temporary folder, and forgets the helper module that a test imports there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("scaling", None)
