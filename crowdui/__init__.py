"""Ask crowds a better question, pay for honest answers, and get more accurate labels.

Names load on first use, so that importing the package and `crowdui --help` need no numpy or pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the same names, for editors and type checkers
    from crowdui.aggregation.aggregate import aggregate as aggregate
    from crowdui.aggregation.result import Result as Result
    from crowdui.answers.read import read_answers as read_answers
    from crowdui.base.errors import CrowdUIError as CrowdUIError
    from crowdui.base.errors import CrowdUIWarning as CrowdUIWarning
    from crowdui.bundles.build import build as build
    from crowdui.design.design import Design as Design
    from crowdui.design.optimize import optimize as optimize
    from crowdui.fitting.fit import fit as fit
    from crowdui.payment.pay import pay as pay
    from crowdui.pilot.dry_run import match_bonuses as match_bonuses
    from crowdui.pilot.dry_run import simulate_pilot as simulate_pilot
    from crowdui.pilot.report import report as report
    from crowdui.planning.plan import plan as plan
    from crowdui.server.serve import serve as serve
    from crowdui.simulation.simulate import simulate as simulate
    from crowdui.stopping.next_batch import next_batch as next_batch
    from crowdui.study.study import Study as Study
    from crowdui.widgets.annotator.view import annotate as annotate
    from crowdui.widgets.designer.view import designer as designer
    from crowdui.widgets.notebook import write_notebook as write_notebook
    from crowdui.widgets.results.view import results as results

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
    "build": "bundles.build",
    "simulate": "simulation.simulate",
    "fit": "fitting.fit",
    "plan": "planning.plan",
    "next_batch": "stopping.next_batch",
    "pay": "payment.pay",
    "match_bonuses": "pilot.dry_run",
    "simulate_pilot": "pilot.dry_run",
    "report": "pilot.report",
    "serve": "server.serve",
    "designer": "widgets.designer.view",
    "annotate": "widgets.annotator.view",
    "results": "widgets.results.view",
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
