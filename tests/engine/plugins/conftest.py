import textwrap

import pytest

import engine


@pytest.fixture
def plugin(tmp_path):
    """`plugin(text)` writes mine.py, after two lines of imports, loads it, and returns its path."""

    def write(text, name="mine.py", load=True):
        path = tmp_path / name
        path.write_text("import numpy as np\nimport engine\n" + textwrap.dedent(text).lstrip("\n"))
        if load:
            engine.load_plugin(path)
        return path

    return write
