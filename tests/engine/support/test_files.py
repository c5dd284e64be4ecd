import stat
import sys

import pytest

from engine.support import files
from engine.support.errors import InputError


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    (tmp_path / "large").write_bytes(bytes(11))
    with pytest.raises(InputError, match="larger than the limit"):
        files.DataFile.read(tmp_path / "large")


def test_two_writers_at_once_leave_one_whole_file(tmp_path):
    path = tmp_path / "file"
    with files.replacing(path) as first, files.replacing(path) as second:
        first.write_text("the one that ends last")
        second.write_text("the other")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("the one that ends last", [path])


@pytest.mark.skipif(sys.platform == "win32", reason="has no such permissions")
def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "file"
    path.touch(0o600)
    with files.replacing(path) as draft:
        draft.write_text("new")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
