"""Ask crowds a better question, pay for honest answers, and get more accurate labels.

Names load on first use, so that importing the package and `crowdui --help` need no numpy or pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the same names, for editors and type checkers
    from crowdui.aggregation.aggregate import aggregate as aggregate
    from crowdui.aggregation.result import Result as Result
    from crowdui.analysis.fit import fit as fit
    from crowdui.analysis.pay import pay as pay
    from crowdui.analysis.pilot import match_bonuses as match_bonuses
    from crowdui.analysis.pilot import simulate_pilot as simulate_pilot
    from crowdui.analysis.plan import plan as plan
    from crowdui.analysis.report import report as report
    from crowdui.analysis.simulate import simulate as simulate
    from crowdui.analysis.stopping import next_batch as next_batch
    from crowdui.answers.read import read_answers as read_answers
    from crowdui.base.errors import CrowdUIError as CrowdUIError
    from crowdui.base.errors import CrowdUIWarning as CrowdUIWarning
    from crowdui.design.design import Design as Design
    from crowdui.design.optimize import optimize as optimize
    from crowdui.server.serve import serve as serve
    from crowdui.study.study import Study as Study
    from crowdui.tasks.build import build as build
    from crowdui.widgets.annotator import annotate as annotate
    from crowdui.widgets.designer import designer as designer
    from crowdui.widgets.notebook import write_notebook as write_notebook
    from crowdui.widgets.results import results as results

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
