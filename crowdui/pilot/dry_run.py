"""Set up a pilot study: arms that pay alike, and a dry run with simulated workers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Number
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd

from crowdui.base.arrays import whole_shares
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import relative_path
from crowdui.base.numbers import as_seed, whole
from crowdui.base.text import listing
from crowdui.design.arms import check_same_labels
from crowdui.design.checks import as_bonus_limit, as_workers
from crowdui.design.design import Design
from crowdui.design.forecast import plain_design
from crowdui.design.worker_model import Samples
from crowdui.pilot.matching import TOO_FAR, MatchedArms, match, under_limit
from crowdui.simulation.simulate import MAX_ANSWERS, SIMULATED, simulate
from crowdui.study.cost import gold_count
from crowdui.study.gold import LabelSource, read_labels
from crowdui.study.settings import MAX_ITEMS_PER_WORKER, Settings
from crowdui.study.sources import DesignSource, as_arms, resolved
from crowdui.study.study import Study
from crowdui.study.study_file import read_study_file, study_arguments, study_file_text

USUAL_SCORED = gold_count(Settings.items_per_worker, Settings.gold_share)
USUAL_ITEMS = 200


def match_bonuses(arms: DesignSource, *, max_bonus: int | None = None, scored: int | None = None) -> MatchedArms:
    """Scale the bonuses in whole cents, so that honest workers expect the same pay in every arm.

    Args:
        arms: `{name: design}`, a list of designs or a study. One design alone gets the plain question beside it.
        max_bonus: The most that one answer may earn. By default, each design's own limit.
        scored: Scored answers in a sitting, on which a multiplicative bonus depends. By default the study's, or 4.

    Returns:
        A `{name: design}` for `Study.create` or `simulate_pilot`. Given a study, its `study` is ready to run.

    >>> list(crowdui.match_bonuses("design.json"))
    ['plain', 'design']
    """
    found = resolved(arms)
    if isinstance(found, Study) and found.questions:
        raise CrowdUIError(
            f"This study has several questions ({listing(found.questions)}), and arms compare ways to ask one. Give "
            "that question's design. To try the whole study, collect some answers and give them to `crowdui.report`."
        )
    study, designs = _study_and_arms(found)
    if len(designs) == 1:
        ((name, design),) = designs.items()
        if design.family in ("plain", "rating"):
            raise CrowdUIError(
                "This is the plain question, and one arm has nothing to match. Give a second design. To try this one "
                "alone, collect some answers and give them to `crowdui.report`."
            )
        designs = {"plain": plain_design(design), design.family if name == "plain" else name: design}
    if max_bonus is not None:
        limit = as_bonus_limit(max_bonus)
        designs = {name: under_limit(name, design, limit) for name, design in designs.items()}
    if scored is None:
        scored = (study and study.scored_per_worker) or USUAL_SCORED
    pair = study.pair.labels if study and study.pair else max(design.pair for design in designs.values())
    matched = match(designs, whole(scored, "The number of scored answers", 1, MAX_ITEMS_PER_WORKER), pair)
    if matched.mismatch > TOO_FAR:
        warn(
            f"The expected bonuses still differ by {matched.mismatch:.0%}: whole cents come no closer within the "
            "bonus limit. Raise it with `max_bonus`."
        )
    return replace(matched, study=study and replace(study, arms=MappingProxyType(dict(matched)), path=None))


def pilot_file_text(study: Path, arms: Mapping[str, Path], folder: Path) -> str:
    """A study's file again, to be saved in `folder`, with these arms in place of its designs."""
    values = study_arguments(read_study_file(study, None), study.parent)
    del values["design"]
    here = partial(relative_path, folder=folder.resolve())
    values = {name: here(value) if isinstance(value, Path) else value for name, value in values.items()}
    return study_file_text({**values, "arms": {name: here(path) for name, path in arms.items()}})


def simulate_pilot(
    arms: DesignSource,
    *,
    items: "int | LabelSource | None" = None,
    workers: int = 50,
    pool: int | None = None,
    seed: int = 0,
    noise: float | None = None,
    samples: Samples | None = None,
    hard_items: float | None = None,
    bias: float = 0.0,
    spammers: float = 0.0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulate a pilot. Every arm gets the same items, and its own workers from one crowd: the first design's.

    Args:
        arms: `{name: design}`, a list of designs or a study.
        items: A number of items in the prior's proportions, or their true labels. By default 200, or a study's own.
        workers, pool: Answers for each item in each arm, and the people in each arm (by default, as many).
        seed, noise, samples, hard_items, bias, spammers: As in `simulate`.

    Returns:
        The answers (`task, worker, label, arm, design`) and the truth (`task, label`).

    >>> len(crowdui.simulate_pilot(crowdui.match_bonuses("design.json"), items=20, workers=5)[0])
    200
    """
    study, designs = _study_and_arms(arms)
    first_name, first = next(iter(designs.items()))
    workers = as_workers(workers)
    rng = np.random.default_rng(as_seed(seed))
    truth = _true_labels(first, study, items, MAX_ANSWERS // (workers * len(designs)), rng)
    if noise is None and any(design.model != first.model for design in designs.values()):
        warn(f"The designs assume different workers. Every arm is simulated with those of {first_name!r}.")
    frames = []
    for name, design in designs.items():
        answers, _ = simulate(
            design,
            items=truth,
            workers=workers,
            pool=workers if pool is None else pool,
            seed=int(rng.integers(2**53)),
            noise=first.model.noise if noise is None else noise,
            samples=first.model.samples if samples is None else samples,
            hard_items=first.model.hard_items if hard_items is None else hard_items,
            bias=bias,
            spammers=spammers,
        )
        answers["worker"] = f"{SIMULATED}{name}-" + answers["worker"].str.removeprefix(SIMULATED)
        answers.insert(3, "arm", name)
        frames.append(answers)
    return pd.concat(frames, ignore_index=True), pd.DataFrame({"task": list(truth), "label": list(truth.values())})


def _study_and_arms(source: DesignSource) -> tuple[Study | None, dict[str, Design]]:
    found = resolved(source)
    check_same_labels(arms := as_arms(found))
    return found if isinstance(found, Study) else None, arms


def _true_labels(
    design: Design, study: Study | None, items: "int | LabelSource | None", most: int, rng: np.random.Generator
) -> dict[str, str]:
    what = "With this many arms and workers, the number of items"
    if items is None and study:
        whole(len(study.items) - len(study.practice), what, 1, most)
        return _random_labels(design, list(study.work()), rng) | dict(study.gold)
    if items is None or isinstance(items, int | Number):
        count = whole(USUAL_ITEMS if items is None else items, what, 1, most)
        return _random_labels(design, [f"t{number:0{len(str(count))}}" for number in range(1, count + 1)], rng)
    known = read_labels(items, design.labels, name="the true labels")
    whole(len(known), what, 1, most)
    return known


def _random_labels(design: Design, tasks: Sequence[str], rng: np.random.Generator) -> dict[str, str]:
    """Labels for the tasks, as nearly in the prior's proportions as whole items allow."""
    counts = whole_shares(np.array(design.prior), len(tasks)).astype(int)
    labels = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    return {task: design.labels[label] for task, label in zip(tasks, labels, strict=True)}
