"""The skill model under a design: each worker is near one of a few kinds, which the design itself supplies.

The kinds are the design's own workers, one for each number of samples, then those who lean, guess or contradict,
and last the crowd as it is seen to be. How common each kind is, is learned. A worker's own counts then move her
away from her kind, as far as that predicts her other answers better. So the design's own workers cost nothing.

Designs are for items on which one answer says little, and there plain EM lets a worker vouch for herself. This is
belief propagation: what a task tells a worker, and what she tells it, each leave that one answer out.
"""

from collections.abc import Iterator

import numpy as np

from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.votes import Floats, Ints, Votes, chunks, softmax, sum_by
from crowdui.base.progress import progress
from crowdui.design.design import Design
from crowdui.design.numbers import log
from crowdui.design.worker_model import WorkerModel

ROUNDS = 12
SETTLED = 2e-3  # the mean change in a task's posterior at which to stop
MOST_OWN_KINDS = 5
LEANS = (3.0, 12.0)  # factors on the odds of voting for one label
SLIP = 0.002  # any kind gives any answer now and then
OWN_WORKERS, OTHER_WORKERS = 5.0, 1.0  # made-up workers of the design's kinds, and of all the others together
WEIGHTS = (10.0, 30.0, 100.0, 300.0, 3000.0)  # of her kind in a worker's matrix, in answers
CROWD_WEIGHT = 10.0  # of the design's likelihood in the crowd's matrix
LEAST_GAIN = 10.0  # in log likelihood, over MAP, for which it is worth telling workers apart
TRUSTED_PRIOR, DOUBTED_PRIOR = 1000.0, 20.0  # the weight of the design's prior, in tasks


def fit_kinds(votes: Votes, start: Floats, *, trusted: bool) -> tuple[Floats, Floats]:
    """From a first guess at each task's label to log scores, in which gold is not clamped, and the class prior."""
    assert votes.design
    fixed, made_up = _kinds(votes, votes.design)
    answered, told = votes.per_task > 0, votes.told_prior * (TRUSTED_PRIOR if trusted else DOUBTED_PRIOR)
    posterior = votes.clamp(start)
    said = _crowd(votes, posterior)[votes.choice]  # [answer, label]: the chance of the answer, as its task was told
    for _ in progress(range(ROUNDS), "Learning the workers"):
        kinds = np.concatenate([fixed, _crowd(votes, posterior)[None]])
        kinds = (1 - SLIP) * kinds + SLIP / votes.n_choices
        others = posterior[votes.task] / said
        others /= others.sum(axis=1, keepdims=True)
        said = _by_kind(votes, kinds, others, _memberships(votes, kinds, others, made_up))
        _add_own_counts(votes, said, others)
        fit = np.log(np.einsum("ij,ij->i", others, said)).sum()
        del others
        counts = posterior[answered].sum(axis=0) + told
        prior = counts / counts.sum()
        logs = sum_by(votes.task, np.log(said), votes.n_tasks) + log(prior)
        before, posterior = posterior, votes.clamp(softmax(logs))
        if np.abs(posterior - before).sum() < SETTLED * answered.sum():
            break
    if trusted:
        as_designed, its_fit = _as_designed(votes, votes.design)
        if fit < its_fit + LEAST_GAIN:
            return as_designed, votes.told_prior
    return logs, prior


def _as_designed(votes: Votes, design: Design) -> tuple[Floats, float]:
    """MAP's log scores, and how well it predicts each answer from its task's others."""
    logs = map_evidence(votes) + log(votes.told_prior)
    likelihood = (1 - SLIP) * design.likelihood() + SLIP / votes.n_choices
    chances = 1 / (votes.clamp(softmax(logs)) @ (1 / likelihood).T)
    return logs, float((votes.counts * np.log(chances)).sum())


def own_kinds(design: Design) -> tuple[list[Floats], list[float]]:
    """The likelihoods of the design's own workers, from the fewest samples to the most, and their shares."""
    sizes, shares = map(np.array, zip(*design.model.samples, strict=True))
    groups = np.array_split(np.arange(len(sizes)), min(len(sizes), MOST_OWN_KINDS))
    samples = [dict(zip(sizes[at].tolist(), shares[at] / shares[at].sum(), strict=True)) for at in groups]
    likelihoods = [design.likelihood(WorkerModel(design.model.noise, one)) for one in samples]
    return likelihoods, [shares[at].sum() for at in groups]


def _kinds(votes: Votes, design: Design) -> tuple[Floats, Floats]:
    """[kind, choice, label] for every kind but the last, and the made-up workers of every kind."""
    own, shares = own_kinds(design)
    usual = design.likelihood() + SLIP
    keener = [usual * 4**votes.ballots, usual * 16**votes.ballots]
    leaning = [
        (base + SLIP) * lean ** votes.ballots[:, [label]]
        for base in (usual, own[-1], keener[0])
        for lean in LEANS
        for label in range(votes.n_labels)
    ]
    habits = [np.ones_like(usual) / len(usual), *(np.tile(row[:, None], votes.n_labels) for row in np.eye(len(usual)))]
    contrary = usual.sum(axis=1, keepdims=True) - usual
    other = [*keener, *leaning, *habits, *(habit + usual for habit in habits), contrary]
    kinds = np.array([*own, *other])
    made_up = [OWN_WORKERS * share for share in shares] + [OTHER_WORKERS / (len(other) + 1)] * (len(other) + 1)
    return kinds / kinds.sum(axis=1, keepdims=True), np.array(made_up)


def _crowd(votes: Votes, posterior: Floats) -> Floats:
    assert votes.design
    counts = votes.counts.T @ votes.where_checkable(posterior) + CROWD_WEIGHT * (votes.design.likelihood() + SLIP)
    return np.asarray(counts / counts.sum(axis=0))


def _by_choice(votes: Votes, kinds: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Runs of answers that share a choice, with that choice's chance as [kind, label]."""
    for choice in range(votes.n_choices):
        rows = np.flatnonzero(votes.choice == choice)
        for part in chunks(len(rows), len(kinds)):
            yield rows[part], kinds[:, choice]


def _memberships(votes: Votes, kinds: Floats, others: Floats, made_up: Floats) -> Floats:
    """[worker, kind]: the chance that she is of that kind, with the kinds' shares of the crowd fitted by EM."""
    fit = np.zeros((votes.n_workers, len(kinds)))
    for rows, chances in _by_choice(votes, kinds):
        workers, place = np.unique(votes.worker[rows], return_inverse=True)
        fit[workers] += sum_by(place, np.log(others[rows] @ chances.T), len(workers))
    fit, shares = softmax(fit), made_up
    present = fit[np.bincount(votes.worker, minlength=votes.n_workers) > 0]
    for _ in range(30):
        shares = shares * (1 / (present @ shares) @ present) + made_up
    return np.asarray(fit * shares)


def _by_kind(votes: Votes, kinds: Floats, others: Floats, memberships: Floats) -> Floats:
    """[answer, label]: its chance under its worker's kind, as her other answers show that to be."""
    said = np.empty_like(others)
    for rows, chances in _by_choice(votes, kinds):
        weights = memberships[votes.worker[rows]] / (others[rows] @ chances.T)
        said[rows] = weights @ chances / weights.sum(axis=1, keepdims=True)
    return said


def _add_own_counts(votes: Votes, said: Floats, others: Floats) -> None:
    """Move `said` toward each worker's own counts, by the weight that best predicts the answers left out."""
    pairs, parts = votes.pairs, chunks(len(said), votes.n_labels)

    def truth(rows: slice) -> Floats:
        joint = others[rows] * said[rows]
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    hits = np.zeros((len(pairs.worker), votes.n_labels))
    for rows in parts:
        hits += sum_by(pairs.of_answer[rows], truth(rows), len(hits))
    totals = sum_by(pairs.worker, hits, votes.n_workers)

    def moved(rows: slice, weights: tuple[float, ...]) -> list[Floats]:
        own = truth(rows)
        hit, total = np.maximum(hits[pairs.of_answer[rows]] - own, 0), totals[votes.worker[rows]] - own
        return [(hit + weight * said[rows]) / (total + weight) for weight in weights]

    fit = np.zeros(len(WEIGHTS))
    for rows in parts:
        fit += [np.log(np.einsum("ij,ij->i", chances, others[rows])).sum() for chances in moved(rows, WEIGHTS)]
    for rows in parts:
        said[rows] = moved(rows, (WEIGHTS[fit.argmax()],))[0]
