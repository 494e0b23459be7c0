"""Ask crowds a better question, pay for honest answers, and get more accurate labels.

Names load on first use, so that importing the package and `crowdui --help` need no numpy or pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "CrowdUIError": "base.errors",
    "CrowdUIWarning": "base.errors",
    "Design": "design.design",
    "optimize": "design.optimize",
    "Study": "study.study",
    "read_answers": "answers.read",
    "Result": "aggregation.result",
    "aggregate": "aggregation.aggregate",
    "build": "tasks.build",
    "simulate": "analysis.simulate",
    "fit": "analysis.fit",
    "plan": "analysis.plan",
    "next_batch": "analysis.stopping",
    "pay": "analysis.pay",
    "match_bonuses": "analysis.pilot",
    "simulate_pilot": "analysis.pilot",
    "report": "analysis.report",
    "serve": "server.serve",
    "designer": "widgets.designer",
    "annotate": "widgets.annotator",
    "results": "widgets.results",
    "write_notebook": "widgets.notebook",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crowdui' has no attribute {name!r}")
    return getattr(import_module(f"crowdui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)


def load_ipython_extension(ipython: Any) -> None:
    """Add the `%crowdui` magic. IPython calls this on `%load_ext crowdui`."""
    import_module("crowdui.widgets.magic").register(ipython)
