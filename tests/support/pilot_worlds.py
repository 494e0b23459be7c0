"""Pilots from a crowd that is written here, apart from the product's simulator, and whose true error is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import crowdui
from crowdui.simulation.crowd import assign

PRIOR = {"carpet": 0.8, "granite": 0.2}


def plain(**options):
    return crowdui.optimize(PRIOR, **{"noise": 0.5, "family": "plain", **options})


def threshold(**options):
    return crowdui.optimize(PRIOR, **{"noise": 0.5, "thresholds": 0.75, **options})


@dataclass(frozen=True)
class World:
    """Workers differ in skill and lean, and some answer at random. Items differ in how clear and how misleading."""

    skill_spread: float = 0.5
    lean: float = 0.5
    spammers: float = 0.15
    item_spread: float = 0.5
    signal: float = 0.9

    def items(self, labels, rng):
        """What each item shows: above 0 it looks like granite."""
        return (2 * labels - 1) * self.signal + self.item_spread * rng.standard_normal(labels.shape)

    def workers(self, shape, rng):
        skill = np.exp(self.skill_spread * rng.standard_normal(shape)) * (rng.random(shape) >= self.spammers)
        return skill, self.lean * rng.standard_normal(shape)

    def answer(self, look, skill, lean, cut, rng):
        """True for the choice that counts for granite."""
        return skill * look + lean + rng.standard_normal(skill.shape) > cut

    def pilot(self, arms, rng, *, items, workers, pool):
        """Answers and truth. `arms` is {name: (design, cut)}, and `pool` may be a size for each arm."""
        labels = (np.arange(items) % 5 == 0).astype(int)
        looks, frames = self.items(labels, rng), []
        for (name, (design, cut)), size in zip(arms.items(), np.broadcast_to(pool, len(arms)), strict=True):
            skill, lean = self.workers(size, rng)
            item, who = np.repeat(np.arange(items), workers), assign(items, workers, size, rng).ravel()
            said = self.answer(looks[item], skill[who], lean[who], cut, rng).astype(int)
            ids = np.array([choice.id for choice in design.choices])
            frames.append(pd.DataFrame({"task": item, "worker": [f"{name}{w}" for w in who], "label": ids[said]}))
            frames[-1]["arm"] = name
        return pd.concat(frames, ignore_index=True), dict(enumerate(np.array(list(PRIOR))[labels]))

    def error(self, design, cut, workers, *, draws=100_000):
        """MAP's error with new workers on new items."""
        rng, error = np.random.default_rng(0), 0
        for label, share in enumerate(PRIOR.values()):
            looks = self.items(np.full((draws, 1), label), rng)
            said = self.answer(looks, *self.workers((draws, workers), rng), cut, rng).astype(int)
            scores = design.evidence()[said].sum(axis=1) + np.log(design.prior)
            error += share * (scores.argmax(axis=1) != label).mean()
        return error
