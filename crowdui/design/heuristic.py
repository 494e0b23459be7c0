"""The paper's heuristic aggregation (HA): assume one n, and read each answer as its cell's mean count vector."""

from functools import lru_cache

from crowdui.base.arrays import Floats
from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import whole
from crowdui.design.accuracy import Setting
from crowdui.design.base_design import BaseDesign
from crowdui.design.histograms import count_histograms, histograms
from crowdui.design.worker_model import MAX_SAMPLES, WorkerModel, check_size

MOST_TRIED = 12  # a cell that the design's own workers never reach may need more samples than they draw
TRIED_VECTORS = 20_000


def heuristic_evidence(design: BaseDesign, n: int | None = None) -> tuple[int, Floats]:
    """The n used, and what each answer adds to each label's log posterior, as [choice, label].

    By default, n is the one with the best predicted accuracy.
    """
    if n is None:
        n = _best_n(design)
    else:
        n = whole(n, "The heuristic's number of samples", 1, MAX_SAMPLES)
        check_size(len(design.labels), WorkerModel(design.model.noise, n))
    evidence = _evidence(design, n)
    if evidence is None:
        raise CrowdUIError(
            f"The heuristic is undefined with n = {n}: some choice holds no belief that {n} samples can reach. "
            "Leave n to be picked, or use the method map."
        )
    return n, evidence


def _evidence(design: BaseDesign, n: int) -> Floats | None:
    counts, _ = histograms(n, len(design.labels))
    cells = design.respond(design.model.beliefs(design.prior, counts))
    if not cells.any(axis=0).all():
        return None
    means: Floats = cells.T @ counts / cells.sum(axis=0)[:, None]
    return means * design.model.log_ratio(len(design.labels))


@lru_cache(maxsize=32)
def _best_n(design: BaseDesign) -> int:
    setting = Setting(design.prior, design.workers, design.costs)
    own, looks = design.model.most_samples, design.model.looks(len(design.labels))
    beyond = [n for n in range(own + 1, MOST_TRIED + 1) if count_histograms(n, len(design.labels)) <= TRIED_VECTORS]
    costs = {}
    for n in [*range(1, own + 1), *beyond]:
        evidence = _evidence(design, n)
        if evidence is not None:
            found = setting.of_choices(design.look_likelihood(), setting.trusting(evidence), looks=looks, draws=20_000)
            costs[n] = round(found.cost, 12)
    if not costs:
        raise CrowdUIError(
            "The heuristic is undefined for this design: for every n tried, some choice holds no belief. "
            "Use the method map."
        )
    return min(costs, key=costs.__getitem__)
