"""MuGA's engine: genetic algorithms whose populations are multisets.

`__init__.pyi` lists the public names. Each is imported on first use, which keeps `muga --help`
quick.
"""

import sys

import lazy_loader

from engine.former_names import FormerNames

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
sys.meta_path.insert(0, FormerNames())
