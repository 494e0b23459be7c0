"""Where a bundle's gold goes, so that neither another bundle nor the pattern of repeats says anything of a label."""

import hashlib
import json
import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from crowdui.base.errors import warn
from crowdui.base.text import counted
from crowdui.bundles.media import Media
from crowdui.study import checks
from crowdui.study.checks import Check, Deal, for_each, take_turns
from crowdui.study.cost import scored_count
from crowdui.study.dealing import CLOSE_SHARE, GoldDealer, seeded
from crowdui.study.items import MEDIA_KINDS
from crowdui.study.study import Study

_FAR_SHARE = 0.03  # a label's share of the gold in use draws a warning, if this far from its prior


class Hit(NamedTuple):
    tasks: list[str]
    checks: tuple[Check, ...]
    swaps: list[bool]  # for each task, whether its pair is swapped


def secret_of(study: Study, media: Media) -> str:
    """A digest of the seed, every item and all the gold. Whoever could work it out would have the answers already.

    Nothing else counts, neither `media_url` nor where the files are, so a rebuild needs the media that were uploaded.
    """
    gold = [sorted(part.gold.items()) for part in study.parts.values()]
    digest = hashlib.sha256(json.dumps([study.seed, gold, list(study.items.tasks)]).encode())
    for name, cells in study.items.content.items():
        is_media = study.items.kinds[name] in MEDIA_KINDS
        values = (media.identity(item.media.get(name, "")) for item in study.items) if is_media else cells
        digest.update(json.dumps(list(values)).encode())
    return digest.hexdigest()


def lay_out_hits(study: Study, arm: str, secret: str) -> list[Hit]:
    """Each HIT's tasks, shuffled. All have the same number of checks, and the same work to within one item."""
    work, rng = list(study.work()), seeded(secret, "hits", arm)
    rng.shuffle(work)
    count = study.sittings(fixed=True) // study.answers_per_item
    hits = []
    for start, deal in zip(range(count), _deals(study, arm, rng), strict=False):
        tasks = [*work[start::count], *deal.tasks]
        rng.shuffle(tasks)
        hits.append(Hit(tasks, deal.checks, [study.pair is not None and rng.random() < 0.5 for _ in tasks]))
    return hits


def lay_out_project(study: Study, arm: str, secret: str) -> Hit:
    """Label Studio's workers all draw on one list of tasks, so the gold is dealt once, for the whole project."""
    work, rng = list(study.work()), seeded(secret, "project", arm)
    deal, parts = Deal((), ()), {name: part for name, part in study.parts.items() if part.gold}
    if parts:
        wanted = max(1, round(len(work) * study.gold_share / (1 - study.gold_share))) if work else len(study.gold)
        each = min(part.dealable(for_each(wanted, len(parts))) for part in parts.values())
        count, dealers = min(wanted, each * len(parts)), {name: part.dealers[arm] for name, part in parts.items()}
        deal = checks.deal(dealers, count, scored_count(count, study.scored_gold), f"{secret}/{arm}")
    tasks = [*work, *deal.tasks]
    rng.shuffle(tasks)
    return Hit(tasks, deal.checks, [False] * len(tasks))


def _deals(study: Study, arm: str, rng: random.Random) -> Iterator[Deal]:
    count, dealers, draws = study.gold_per_worker, _dealers(study, arm), {}
    for name, dealer in dealers.items():
        each = for_each(count, len(dealers))
        cycle = dealer.cycle(each, rng)
        if study.sittings(fixed=True) // study.answers_per_item * count > len(cycle) * len(dealers):
            _warn_of_shares(study.parts[name], dealer, cycle)
        draws[name] = evenly_spaced(cycle, each, rng)
    while True:
        yield take_turns(draws, lambda name: next(draws[name]), count, study.scored_per_worker, rng)


def evenly_spaced(cycle: Sequence[str], count: int, rng: random.Random) -> Iterator[list[str]]:
    """Endless sets of `count` items, chosen by their places alone. Each round of sets has no item twice."""
    size = len(cycle)
    places, gap = [step * size // count for step in range(count)], size // count
    while True:
        for start in range(0, gap * size, gap):
            for shift in rng.sample(range(start, start + gap), gap):
                yield [cycle[(place + shift) % size] for place in rng.sample(places, count)]


def _dealers(study: Study, arm: str) -> dict[str, GoldDealer]:
    """Each question's dealer. If the gold allows, no two share an item, which would then come up more often."""
    shared = {name: part.dealers[arm] for name, part in study.parts.items() if part.gold}
    if len(shared) < 2:
        return shared
    each, apart = for_each(study.gold_per_worker, len(shared)), _apart(shared)

    def rounding(dealer: GoldDealer) -> float:
        return max(dealer.rounding(dealer.in_use(each)), CLOSE_SHARE)

    def is_as_good(own: GoldDealer, whole: GoldDealer) -> bool:
        return own.prior == whole.prior and own.capacity >= each and rounding(own) <= rounding(whole)

    return apart if all(is_as_good(apart[name], shared[name]) for name in shared) else shared


def _apart(dealers: Mapping[str, GoldDealer]) -> dict[str, GoldDealer]:
    """Give each item to one question. The scarcest labels choose first, and each takes its fair part."""
    pools = [(name, pool) for name, dealer in dealers.items() for pool in dealer.pools.values()]
    claims = Counter(task for _, pool in pools for task in pool)
    owner: dict[str, str] = {}
    for name, pool in sorted(pools, key=lambda entry: len(entry[1])):
        part = math.ceil(round(sum(1 / claims[task] for task in pool), 6))
        owner |= dict.fromkeys([task for task in pool if task not in owner][:part], name)
    return {name: one.without([t for t in claims if owner.get(t) != name]) for name, one in dealers.items()}


def _warn_of_shares(part: Study, dealer: GoldDealer, cycle: Sequence[str]) -> None:
    counts = Counter(part.gold[task] for task in cycle)
    label = max(dealer.prior, key=lambda label: abs(counts[label] / len(cycle) - dealer.prior[label]))
    share, prior = counts[label] / len(cycle), float(dealer.prior[label])
    if abs(share - prior) > _FAR_SHARE - 1e-9:
        about = f" of {part.question!r}" if part.question else ""
        warn(
            f"With so little gold{about}, {label!r} is {counts[label]:,} of the {counted(len(cycle), 'gold item')} in "
            f"use ({share:.0%}), and {prior:.0%} of the prior. The rounding is secret and fair, but it holds for the "
            "whole bundle. More gold, in the prior's proportions, brings the two together."
        )


def repeats(study: Study, hits: Sequence[Hit]) -> Iterator[str]:
    """What the summary says of the gold that is used, and of what its repeats give away."""
    uses = Counter(task for hit in hits for task in hit.tasks if task in study.gold)
    if (most := max(uses.values(), default=0)) < 2:
        return
    if len(uses) < len(study.gold):
        yield (
            f"{len(uses):,} of the {len(study.gold):,} gold items are used, in the prior's proportions, so that how "
            "often one returns does not tell its label."
        )
    yield (
        f"A gold item is in up to {most:,} HITs. A worker who meets one twice can tell that it is gold, and can take "
        "care over such items alone. More gold, or fewer HITs for each worker, makes that rarer."
    )
    if len({check for hit in hits for check in hit.checks}) > len({c.task for hit in hits for c in hit.checks}):
        yield "Some gold serves several questions and returns more often. If their labels go together, that is a hint."
