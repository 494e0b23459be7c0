"""The skill model under a design: each worker is near one of a few types, which the design itself supplies.

The types are the design's own workers, one for each number of samples, then those who lean, guess or contradict,
and last the crowd as it is seen to be. How common each type is, is learned. A worker's own counts then move that
worker away from the type, as far as this predicts the worker's other answers better.

Designs are for items on which one answer says little, and there plain EM lets an answer confirm itself. So this is
belief propagation: the message from a task to a worker, and the one back, each leave that one answer out.

Workers are modelled by an item's look, given which their answers are independent. The labels follow from the looks.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from crowdui.aggregation.em import Rounds, converge
from crowdui.aggregation.evidence import map_evidence
from crowdui.aggregation.looks import look_posterior, looks_of
from crowdui.aggregation.posterior import Fitted, learned_prior, log_joint
from crowdui.aggregation.votes import Votes, sum_by
from crowdui.base.arrays import Floats, Ints, chunks, softmax
from crowdui.design.design import Design
from crowdui.design.hard_items import over_looks

ROUNDS = 12
TOLERANCE = 2e-3  # the mean change in a task's posterior at which to stop
MOST_OWN_TYPES = 5
LEANS = (3.0, 12.0)  # factors on the odds of voting for one label
SLIP = 0.002  # any type gives any answer now and then
OWN_WORKERS, OTHER_WORKERS = 5.0, 1.0  # pseudo-counts of the design's types, and of all the others together
WEIGHTS = (10.0, 30.0, 100.0, 300.0, 3000.0)  # the pseudo-counts tried for a worker's type, in answers
DESIGN_PRIOR_ANSWERS = 10.0  # the pseudo-count that pulls the crowd's matrix to the design's
LEAST_GAIN = 10.0  # in log likelihood, over MAP, for which it is worth telling workers apart
TRUSTED_PRIOR, DOUBTED_PRIOR = 1000.0, 20.0  # the weight of the design's prior, in tasks


def fit_worker_types(votes: Votes, start: Floats, *, trusted: bool) -> Fitted:
    """Fit from a first guess at each task's label. If the design is `trusted`, MAP stands unless this does better."""
    design = votes.design
    assert design
    fixed, pseudo_counts = _types(votes, design)
    answered = (votes.per_task > 0).astype(float)
    told = votes.told_prior * (TRUSTED_PRIOR if trusted else DOUBTED_PRIOR)

    def rounds(posterior: Floats) -> Rounds[tuple[Floats, Floats, float]]:
        by_look = _first_looks(votes, design, posterior)
        said = _crowd(votes, by_look)[votes.choice]  # [answer, look]: the answer's chance, as its task was told
        while True:
            types = np.concatenate([fixed, _crowd(votes, by_look)[None]])
            types = _with_slips(types)
            others = by_look[votes.task]
            others /= said
            others /= others.sum(axis=1, keepdims=True)
            _by_type(votes, types, others, _memberships(votes, types, others, pseudo_counts), out=said)
            _add_own_counts(votes, said, others)
            fit = np.log(np.einsum("ij,ij->i", others, said)).sum()
            del others
            prior = learned_prior(posterior, answered, told)
            evidence = sum_by(votes.task, np.log(said), votes.n_tasks)
            by_look = look_posterior(votes, evidence, prior)
            logs = log_joint(over_looks(evidence, looks_of(votes)), prior)
            before, posterior = posterior, votes.clamp(softmax(logs))
            yield (logs, prior, fit), np.abs(posterior - before).sum() / answered.sum()

    fitting = rounds(votes.clamp(start))
    (logs, prior, fit), converged = converge(fitting, most=ROUNDS, tolerance=TOLERANCE, what="Learning the workers")
    if trusted:
        as_designed, its_fit = _as_designed(votes, design)
        if fit < its_fit + LEAST_GAIN:
            return Fitted(as_designed, votes.told_prior, True)
    return Fitted(logs, prior, converged)


def _as_designed(votes: Votes, design: Design) -> tuple[Floats, float]:
    """MAP's log scores, and how well it predicts each answer from its task's others."""
    logs = log_joint(map_evidence(votes), votes.told_prior)
    likelihood = _with_slips(design.look_likelihood())
    chances = 1 / (look_posterior(votes, votes.counts @ np.log(likelihood), votes.told_prior) @ (1 / likelihood).T)
    return logs, float((votes.counts * np.log(chances)).sum())


def _with_slips(likelihood: Floats) -> Floats:
    return np.asarray((1 - SLIP) * likelihood + SLIP / likelihood.shape[-2])


def _first_looks(votes: Votes, design: Design, posterior: Floats) -> Floats:
    """[task, look]: each label's chance, shared among the looks as the design's model would."""
    if not design.model.hard_items:
        return posterior
    looks, chances = looks_of(votes), softmax(votes.counts @ np.log(_with_slips(design.look_likelihood())))
    return np.asarray(chances * ((posterior / np.maximum(chances @ looks, 1e-300)) @ looks.T))


def own_types(design: Design) -> tuple[list[Floats], list[float]]:
    """p(choice | look) for the design's own workers, from the fewest samples to the most, and their shares."""
    sizes, shares = map(np.array, zip(*design.model.samples, strict=True))
    groups = np.array_split(np.arange(len(sizes)), min(len(sizes), MOST_OWN_TYPES))
    samples = [tuple(zip(sizes[at].tolist(), shares[at] / shares[at].sum(), strict=True)) for at in groups]
    likelihoods = [design.look_likelihood(replace(design.model, samples=one)) for one in samples]
    return likelihoods, [shares[at].sum() for at in groups]


def _types(votes: Votes, design: Design) -> tuple[Floats, Floats]:
    """[type, choice, look] for every type but the last, and the pseudo-count of every type."""
    own, shares = own_types(design)
    usual = design.look_likelihood() + SLIP
    levels = usual.shape[1] // votes.n_labels
    keener = [usual * factor ** np.tile(votes.ballots, levels) for factor in (4, 16)]
    leaning = [
        (base + SLIP) * lean ** votes.ballots[:, [label]]
        for base in (usual, own[-1], keener[0])
        for lean in LEANS
        for label in range(votes.n_labels)
    ]
    habits = [np.ones_like(usual) / len(usual), *(np.tile(row[:, None], usual.shape[1]) for row in np.eye(len(usual)))]
    contrary = np.hstack([level.sum(axis=1, keepdims=True) - level for level in np.hsplit(usual, levels)])
    other = [*keener, *leaning, *habits, *(habit + usual for habit in habits), contrary]
    types = np.array([*own, *other])
    pseudo_counts = [OWN_WORKERS * share for share in shares] + [OTHER_WORKERS / (len(other) + 1)] * (len(other) + 1)
    return types / types.sum(axis=1, keepdims=True), np.array(pseudo_counts)


def _crowd(votes: Votes, posterior: Floats) -> Floats:
    assert votes.design
    counts = votes.counts.T @ votes.where_checkable(posterior) + DESIGN_PRIOR_ANSWERS * (
        votes.design.look_likelihood() + SLIP
    )
    return np.asarray(counts / counts.sum(axis=0))


def _by_choice(votes: Votes, types: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Runs of answers that share a choice, with that choice's chance as [type, look]."""
    for choice in range(votes.n_choices):
        rows = np.flatnonzero(votes.choice == choice)
        for part in chunks(len(rows), len(types)):
            yield rows[part], types[:, choice]


def _memberships(votes: Votes, types: Floats, others: Floats, pseudo_counts: Floats) -> Floats:
    """[worker, type]: the chance of being of that type, with the types' shares of the crowd fitted by EM."""
    fit = np.zeros((votes.n_workers, len(types)))
    for rows, chances in _by_choice(votes, types):
        workers, place = np.unique(votes.worker[rows], return_inverse=True)
        fit[workers] += sum_by(place, np.log(others[rows] @ chances.T), len(workers))
    fit, shares = softmax(fit), pseudo_counts
    present = fit[np.bincount(votes.worker, minlength=votes.n_workers) > 0]
    for _ in range(30):
        shares = shares * (1 / (present @ shares) @ present) + pseudo_counts
    return np.asarray(fit * shares)


def _by_type(votes: Votes, types: Floats, others: Floats, memberships: Floats, *, out: Floats) -> None:
    """[answer, look]: its chance under its worker's type, as the worker's other answers show that to be."""
    for rows, chances in _by_choice(votes, types):
        weights = memberships[votes.worker[rows]] / (others[rows] @ chances.T)
        out[rows] = weights @ chances / weights.sum(axis=1, keepdims=True)


def _add_own_counts(votes: Votes, said: Floats, others: Floats) -> None:
    """Move `said` toward each worker's own counts, by the weight that best predicts the answers left out."""
    pairs, parts = votes.pairs, chunks(*said.shape)

    def truth(rows: slice) -> Floats:
        joint = others[rows] * said[rows]
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    hits = np.zeros((len(pairs.worker), said.shape[1]))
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
