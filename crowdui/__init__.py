"""Ask crowds a better question, pay for honest answers, and get more accurate labels.

The public names are listed in `__init__.pyi`. They load on first use, so that importing the package and
`crowdui --help` need no numpy or pandas.
"""

from importlib import import_module
from typing import Any

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def load_ipython_extension(ipython: Any) -> None:
    """Add the `%crowdui` magic. IPython calls this on `%load_ext crowdui`."""
    import_module("crowdui.widgets.magic").register(ipython)
