"""The Olympic judge, the baseline for ratings: drop the highest and the lowest, average the rest, and round."""

import numpy as np

from crowdui.aggregation.posterior import Estimate
from crowdui.aggregation.votes import Votes


def olympic(votes: Votes) -> Estimate:
    """The trimmed mean, shared between the two levels beside it. With fewer than three ratings nothing is dropped."""
    rated = votes.as_ratings()
    levels, given, answers = np.arange(votes.n_labels), rated.counts > 0, rated.per_task
    extremes = given.argmax(axis=1) + levels[-1] - given[:, ::-1].argmax(axis=1)
    trimmed = answers >= 3
    mean = (rated.counts @ levels - trimmed * extremes) / np.maximum(answers - 2 * trimmed, 1)
    even = np.full(votes.n_labels, 1 / votes.n_labels)
    shares = np.where(answers[:, None] > 0, np.maximum(1 - np.abs(mean[:, None] - levels), 0), even)
    return Estimate(shares, even, median=True).from_ratings(votes)
