"""The methods by name: which fit a question, which cannot run on it, and running one on arrays."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from crowdui.aggregation.guessing import guess_weight, toward_chance
from crowdui.aggregation.methods.blend import blend
from crowdui.aggregation.methods.calibrated import calibrated
from crowdui.aggregation.methods.full import full
from crowdui.aggregation.methods.heuristic import heuristic
from crowdui.aggregation.methods.majority import majority
from crowdui.aggregation.methods.map import maximum_a_posteriori
from crowdui.aggregation.methods.olympic import olympic
from crowdui.aggregation.methods.ordinal import ordinal
from crowdui.aggregation.methods.skill import skill
from crowdui.aggregation.methods.with_models.combine import with_models
from crowdui.aggregation.posterior import Estimate, choose
from crowdui.aggregation.votes import Votes
from crowdui.base.arrays import Ints
from crowdui.base.errors import CrowdUIError
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.mistake_costs import Matrix

METHODS: dict[str, Callable[[Votes], Estimate]] = {
    "map": maximum_a_posteriori,
    "heuristic": heuristic,
    "full": full,
    "calibrated": calibrated,
    "majority": majority,
    "skill": skill,
    "blend": blend,
    "ordinal": ordinal,
    "ordinal-no-lambda": partial(ordinal, with_lambda=False),
    "olympic": olympic,
}
FOR_RATINGS = ("blend", "ordinal", "ordinal-no-lambda", "olympic")
LEARNING = ("skill", "blend", "ordinal", "ordinal-no-lambda")  # these find patterns even in guesses
STATED = ("full", "calibrated")  # these read the probabilities that workers stated
COUNTING = ("majority", "olympic")  # baselines, whose shares are not probabilities


def method_name(method: str) -> str:
    name = str(method).strip().lower().replace("_", "-")
    if name != "auto" and name not in METHODS:
        raise CrowdUIError(f"There is no method {method!r}. Use auto, {', '.join(METHODS)}.")
    return name


def methods_for(
    design: Design | None, *, ordered: bool = False, stated: bool = False, gold: bool = False
) -> tuple[str, ...]:
    """The methods that match a design, its own first. `auto` always does, and is not listed.

    The options say whether there is an order, stated probabilities or gold besides.
    """
    with_gold = ("calibrated",) if gold else ()
    if design and kind_of(design).stated:
        return ("full", *with_gold, "skill")
    if design and design.ordered:
        return (*FOR_RATINGS, "skill", "majority")
    if design and design.family != "plain":
        return ("map", "heuristic", "skill")
    own = ("map", "heuristic") if design else ()
    return (*own, *(FOR_RATINGS if ordered else ()), "skill", *(with_gold if stated else ()), "majority")


def obstacle(votes: Votes, method: str) -> str | None:
    """Why a method cannot run on these answers at all, with the remedy."""
    if method in ("map", "heuristic") and votes.design is None:
        return "needs the design that the answers were collected with. Give `design`, or use the method auto"
    if method == "heuristic" and votes.from_slider:
        return "is for multiple choice, and this design is a slider. Use the method full"
    if method in STATED and votes.beliefs is None:
        return (
            "needs stated probabilities: a slider's answers, or a column named probability or confidence. "
            "Use the method auto"
        )
    if method == "calibrated" and len(votes.known) == 0:
        return "needs gold for some of the answered tasks. Give `gold`, or use the method auto"
    if method in FOR_RATINGS and votes.order is None:
        return "needs the order of the labels. Give `order`, from lowest to highest"
    return None


def cautions(votes: Votes, method: str) -> Iterator[str]:
    """Warnings about a method that can run, but does not suit the question or the answers."""
    votes, design = votes.people, votes.design
    if len(votes.task) == 0:
        return
    ordered, stated, gold = votes.order is not None, votes.beliefs is not None, len(votes.known) > 0
    fitting = methods_for(design, ordered=ordered, stated=stated, gold=gold)
    if method == "full" and method not in fitting:
        yield (
            "The method full takes stated probabilities at their word, and people overstate them. "
            "Give `gold` and use the method calibrated."
        )
    elif design and method not in fitting and not (method == "map" and "full" in fitting):
        yield (
            f"The method {method} does not match this design's question ({design.family}), so expect worse labels. "
            f"Use auto, or one of: {', '.join(fitting)}."
        )
    if stated and method not in STATED and not votes.from_slider and votes.from_columns:
        yield (
            f"The answers' p_ columns are not used by the method {method}. A worker's chances are calibrated on "
            "`gold`. If they are a model's, give them as `models`."
        )
    if votes.n_labels == 1:
        yield "Every answer is the same label, so the confidence says nothing. A design or `order` names the others."
    if guess_weight(votes):
        effect = "has been lowered toward chance" if method in LEARNING else f"of the method {method} is too high"
        yield (
            "The answers agree little more than guesses would, so the labels may be no better than chance, and the "
            f"confidence {effect}. Check the question and the task ids, and measure the workers with `gold`."
        )
    if method == "olympic" and (few := ((votes.per_task > 0) & (votes.per_task < 3)).sum()):
        yield f"{few:,} of the tasks have fewer than three ratings, so the Olympic judge took their plain mean."


def estimate(votes: Votes, method: str) -> Estimate:
    """Run a method, before gold overrules it."""
    if votes.models:
        return beside_models(votes, method, estimate(votes.people, method))
    if problem := obstacle(votes, method):
        raise CrowdUIError(f"The method {method} {problem}.")
    if votes.n_labels == 1 or len(votes.task) == 0:
        return Estimate(np.tile(votes.told_prior, (votes.n_tasks, 1)), votes.told_prior)
    found = METHODS[method](votes)
    return toward_chance(found, guess_weight(votes)) if method in LEARNING else found


def beside_models(votes: Votes, method: str, people: Estimate, *, fixed: bool = False) -> Estimate:
    """A method's estimate for `votes.people`, with any models brought in. With `fixed`, no worker is learned again."""
    if not votes.models:
        return people
    relearn = not (fixed or votes.from_slider or method in STATED)
    return with_models(votes, people, tempered=method in (*LEARNING, "calibrated"), relearn=relearn)


def default_costs(design: Design | None, method: str) -> Matrix | None:
    """The design's costs steer every method but the baselines."""
    return design.costs if design and method not in COUNTING else None


def predict(votes: Votes, method: str) -> Ints:
    """Each task's label number, with no frames and no warnings: cheap enough to call for every resample."""
    return choose(votes, estimate(votes, method), default_costs(votes.design, method))[0]
