"""All that a report has to say, gathered for each question and for the study as a whole."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from crowdui.aggregation.pairs.wins import Wins
from crowdui.answers.about import about
from crowdui.answers.collected import Collected
from crowdui.answers.exclusion import Exclusion
from crowdui.answers.known import known_labels
from crowdui.base.errors import CrowdUIError, CrowdUIWarning, warn
from crowdui.base.text import counted, listing
from crowdui.pilot.arms import read_pilot
from crowdui.pilot.findings import Findings
from crowdui.pilot.labelling import Labelling, LabellingOptions, label_answers, read_labelling
from crowdui.pilot.spending import Costs, read_costs
from crowdui.pilot.unlabelled import unlabelled, unlabelled_table
from crowdui.simulation.simulate import SIMULATED
from crowdui.study.checks import QUESTION
from crowdui.study.gold import LabelSource
from crowdui.study.settings import Settings
from crowdui.tables.cells import tally


@dataclass(frozen=True, eq=False)
class QuestionAccount:
    """It has findings if it has a design, and otherwise a labelling. It may have both."""

    findings: Findings | None
    labelling: Labelling | None
    wins: Wins | None


@dataclass(frozen=True, eq=False)
class Account:
    questions: Mapping[str, QuestionAccount]  # those that have answers
    several: bool
    overview: str
    title: str
    simulated: bool
    costs: Costs | None
    unlabelled: pd.DataFrame
    cautions: Sequence[str]


def read_account(
    inputs: Collected,
    options: LabellingOptions,
    *,
    truth: "LabelSource | None",
    needs_labels: bool,
    workers: int | None,
    seed: int,
    simulated: bool,
) -> Account:
    """Each warning on the way is given once, and is kept for the page, whose reader did not see it."""
    with _warnings_kept() as warned:
        paid, true = _paid_answers(inputs), _truth(inputs, truth)
        used = paid[~inputs.exclusion.rows_in(paid)]
        simulated = simulated or bool(used["worker"].str.startswith(SIMULATED).any())
        known = {task for name, part in inputs.parts.items() for task in (*part.known, *true[name])}
        if needs_labels and inputs.arms and not used["task"].isin(known).any():
            raise CrowdUIError(
                f"No answered item has a known label. The labels are for {listing(sorted(known), most=3)}, and the "
                f"answers for {listing(sorted(set(used['task'])), most=3)}. Check the task ids."
            )
        if workers and not inputs.arms:
            raise CrowdUIError("`workers` is for comparing arms, which takes a `Study` or each `design`. Give those.")
        shows_labels = not inputs.arms or options.wanted or inputs.models is not None
        has_pair = inputs.pair or options.pair or options.systems
        result, counts = label_answers(inputs, options) if shows_labels or has_pair else (None, {})
        every = [*paid["task"].unique(), *(result._items.unlabelled if result else ())]

        questions, lacking = {}, {}
        for name, part in inputs.parts.items():
            own_paid, own_used = (rows[rows[QUESTION] == name] if inputs.questions else rows for rows in (paid, used))
            lacking[name] = unlabelled(part, set(own_paid["task"].unique()), set(own_used["task"].unique()), every)
            if own_used.empty:
                continue
            findings, labelling, labels = None, None, result and result.parts[name]
            with about(name if inputs.questions else ""):
                if part.arms:
                    pilot = read_pilot(part, own_paid, own_used, true[name], simulated=simulated)
                    wanted = workers or max(arm.design.workers for arm in pilot.arms)
                    findings = Findings(pilot, wanted, seed, every_method=not inputs.questions)
                if labels and shows_labels:
                    scored = None if findings else true[name] or None  # the findings score it already
                    labelling = read_labelling(labels, counts[name], options, truth=scored, simulated=simulated)
            questions[name] = QuestionAccount(findings, labelling, labels.wins if labels else None)

        found = [one.findings for one in questions.values() if one.findings]
        whole_screen = all(len(study.parts) <= len(inputs.parts) for study in inputs.studies) and (
            inputs.options.question is None or len(inputs.parts) > 1 or not inputs.question
        )
        costs = None
        if found and whole_screen:
            costs = read_costs(inputs, [one.pilot for one in found], max(one.size for one in found))
    study, table = inputs.studies[-1] if inputs.studies else None, unlabelled_table(lacking)
    cautions = [*warned, *_left_out(inputs, paid, used, questions), *_never_given(inputs, paid, table)]
    if found and not whole_screen:
        cautions.append("Workers were paid for all the questions together. To see the costs, leave out `question`.")
    return Account(
        questions=questions,
        several=bool(inputs.questions),
        overview=_overview(used, known, found, len(inputs.questions), simulated=simulated),
        title=study.title if study and study.title != Settings.title else "",
        simulated=simulated,
        costs=costs,
        unlabelled=table,
        cautions=list(dict.fromkeys([*cautions, *(costs.cautions if costs else ())])),
    )


@contextmanager
def _warnings_kept() -> Iterator[list[str]]:
    """The list is filled when the block ends. The answers are read more than once, and so warn more than once."""
    kept: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield kept
    for message, category in {str(one.message): one.category for one in caught}.items():
        if issubclass(category, CrowdUIWarning):
            kept.append(message)
            warn(message)
        else:
            warnings.warn(message, category, stacklevel=3)


def _paid_answers(inputs: Collected) -> pd.DataFrame:
    """With no design there are no costs, so unless workers are left out, one reading serves the labels too."""
    inputs.keep_answers()
    paid = inputs.read_all(keep_repeats=bool(inputs.arms) or inputs.exclusion != Exclusion())
    paid = paid[~paid["task"].isin(inputs.practice)]
    if paid.empty:
        raise CrowdUIError("Every answer is to a practice item, so there is nothing to report on yet.")
    if not inputs.arms and "design" in paid:
        raise CrowdUIError("A report needs the question that each arm was asked. Give a `Study`, or each `design`.")
    if not inputs.arms and "arm" in paid and len(arms := tally(paid["arm"])) > 1:
        warn(f"The arms {listing(arms)} are pooled. To compare them, give the `design`.")
    return paid


def _truth(inputs: Collected, truth: "LabelSource | None") -> dict[str, dict[str, str]]:
    labels = {name: next((one.labels for one in part.arms.values()), None) for name, part in inputs.parts.items()}
    if truth is None:
        return {name: {} for name in labels}
    return known_labels(truth, labels, inputs.options, name="the truth")


def _overview(
    used: pd.DataFrame, known: set[str], found: Sequence[Findings], questions: int, *, simulated: bool
) -> str:
    tasks = pd.Index(used["task"].unique())
    count = sum(len(arm.votes.task) for one in found for arm in one.pilot.arms) or len(
        used.drop_duplicates(used.filter(["task", "worker", QUESTION]).columns)
    )
    answers = counted(count, "simulated answer" if simulated else "answer")
    scored = f" ({tasks.isin(known).sum():,} with a known label)" if found else ""
    said = f"{answers} from {counted(used['worker'].nunique(), 'worker')}, to {counted(len(tasks), 'item')}{scored}."
    if questions:
        return f"{said} Each item has {questions} questions."
    arms = len(found[0].pilot.arms) if found else 1
    return f"{said} The workers were split among {arms} questions." if arms > 1 else said


def _left_out(
    inputs: Collected, paid: pd.DataFrame, used: pd.DataFrame, answered: Mapping[str, object]
) -> Iterator[str]:
    if gone := sorted(set(paid["worker"].unique()) - set(used["worker"].unique())):
        yield (
            f"Left out, as blocked or excluded: {counted(len(paid) - len(used), 'answer')} by {listing(gone)}. "
            "What they earned is still owed, and is part of any cost."
        )
    if lacking := [name for name in inputs.questions if name not in answered]:
        yield f"There are no answers to {listing(lacking)}."


def _never_given(inputs: Collected, paid: pd.DataFrame, named: pd.DataFrame) -> Iterator[str]:
    """A database counts its study's items, but lists only those that it gave out."""
    if inputs.study or inputs.models or not inputs.stores:
        return
    seen = {*paid["task"].unique(), *named["task"], *inputs.known}.difference(inputs.gold)
    if (more := max(store.items_total or 0 for store in inputs.stores) - len(seen)) > 0:
        yield f"{counted(more, 'item')} never reached a worker. To name them, give the `Study`."
