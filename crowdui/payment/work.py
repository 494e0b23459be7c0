"""The work that is to be paid: every question's answers to gold, and the terms that they were given under."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from crowdui.answers.collected import Collected
from crowdui.answers.read import PAID_REPEATS
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.money import check_currency
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.payment import scoring
from crowdui.payment.records import GoldAnswer
from crowdui.payment.respelling import warn_of_respelt_gold
from crowdui.payment.unstated_terms import warn_of_unstated_terms
from crowdui.store.database import is_served
from crowdui.study.checks import QUESTION, TERMS, Terms
from crowdui.study.parts import design_currency
from crowdui.tables.columns import column


@dataclass(frozen=True, eq=False)
class Work:
    inputs: Collected
    answers: list[GoldAnswer]
    assignments: dict[str, str]  # every worker, with an assignment that a platform can attach the bonus to
    designs: dict[str, Design]  # by fingerprint
    currency: str | None  # if anything states it

    def sittings(self) -> dict[str, list[scoring.ScoredSitting]]:
        """What each worker earned, with no regard to a ledger."""
        return scoring.score(self.answers, self.designs)


def designs_of(inputs: Collected) -> dict[str, Design]:
    return {design.fingerprint: design for part in inputs.parts.values() for design in part.arms.values()}


def check_inputs(inputs: Collected) -> None:
    if not designs_of(inputs):
        raise CrowdUIError("Pay needs the terms that workers were promised. Give a `Study`, or `design` and `gold`.")
    if not any(part.gold for part in inputs.parts.values()):
        raise CrowdUIError("There is no gold to score answers against, so no bonus is due. To pay one, give `gold`.")


def read_work(
    inputs: Collected, scored_gold: int | None = None, seed: int | None = None, currency: str | None = None
) -> Work:
    """Read the answers. Those that carry terms are paid by them, and the rest by the study or the other arguments."""
    if any(isinstance(source, pd.DataFrame) and source.attrs.get(PAID_REPEATS) for source in inputs.sources):
        raise CrowdUIError(
            "This frame lacks the answers of workers who met a gold item in a second HIT, and those earn a bonus too. "
            "Give pay the files, or read them with `keep_repeats=True`."
        )
    frame, designs = inputs.read_all(keep_repeats=True), designs_of(inputs)
    terms = set(column(frame, TERMS).unique())
    if "" in terms:
        warn_of_unstated_terms(frame, inputs, stated=bool(scored_gold or currency))
        scored_gold, seed = inputs.term("scored_gold", scored_gold), inputs.term("seed", seed)
    elif scored_gold is not None:
        warn("These answers say how many of them earn a bonus, so `scored_gold` plays no part.")
    screen, answers = [design for part in inputs.questions.values() for design in part.arms.values()], []
    for name, part in inputs.parts.items():
        own = frame[column(frame, QUESTION) == name] if name else frame
        gold = _truth(own, part)
        answers += scoring.gold_answers(own, part.arms, gold, scored_gold, seed or 0, question=name, beside=screen)
    pairs = frame.reindex(columns=["worker", "assignment"], fill_value="").drop_duplicates()
    assignments = dict(sorted(zip(pairs["worker"], pairs["assignment"], strict=True)))
    if not answers and terms == {""}:
        raise CrowdUIError(
            "Nobody has answered a gold item. The gold is "
            f"{listing((task for part in inputs.parts.values() for task in part.gold), most=3)}, and the answers are "
            f"to {listing(frame['task'].unique(), most=3)}. Check the gold, and `task_column`."
        )
    return Work(inputs, answers, assignments, designs, _currency(inputs, terms, currency, designs))


def _truth(answers: pd.DataFrame, part: Collected) -> Mapping[str, str]:
    """The gold of one question. It must cover every answer that a worker was promised a bonus on."""
    promised = answers[column(answers, TERMS) != ""]
    checks = scoring.checks_of(promised)
    if checks.isna().any():
        problem = "These answers say how many of them earn a bonus, but not which"
        if part.question:
            raise CrowdUIError(f"{problem}. Give the file with all its columns, and keep the bundle beside it.")
        warn(f"{problem}, so that many are drawn. Give the file with all its columns, and keep the bundle beside it.")
    checked = set(promised["task"][checks.fillna(False)])
    practice = {task: label for study in part.studies for task, label in study.practice.items() if task in checked}
    if lacking := sorted(checked - part.gold.keys() - practice.keys()):
        raise CrowdUIError(
            f"Workers were promised a bonus on {listing(lacking)}, and the gold has no label for that. Give the gold "
            "that the study ran with. If a spreadsheet has respelt the tasks, give the platform's own download."
        )
    warn_of_respelt_gold(set(answers["task"].unique()), part.gold)
    return {**practice, **part.gold}


def _currency(inputs: Collected, terms: set[str], given: str | None, designs: Mapping[str, Design]) -> str | None:
    """What the answers say was promised. Failing that, what the study or the caller says, and then the designs."""
    promised = sorted({check_currency(Terms.parse(text).currency) for text in terms if text})
    if not promised:
        designed = {design.currency for design in designs.values() if design.currency}
        if not (currency := inputs.term("currency", given)):
            return design_currency(designs.values()) if designed else None
        if designed - {currency} and not inputs.studies:
            warn(f"The design is in {min(designed - {currency})}, but these amounts are in {currency}, as you asked.")
        return str(currency)
    if len(promised) > 1:
        raise CrowdUIError(
            f"These answers were promised bonuses in {' and '.join(promised)}. Pay each file by itself, with a "
            "`ledger` for each currency."
        )
    stated = {str(study.path or "the study"): study.currency for study in inputs.studies}
    for where, currency in (stated | ({"`currency`": check_currency(given)} if given else {})).items():
        if currency != promised[0]:
            conflict = f"currency is {promised[0]} in what workers were promised, but {currency} in {where}."
            if "" in terms or where == "`currency`":
                raise CrowdUIError(f"{conflict} Pay must follow what workers were told: correct it, or leave it out.")
            warn(f"The {conflict} These amounts are in {promised[0]}.")
    return promised[0]


def warn_if_unfinished(work: Work) -> None:
    if any(is_served(store.path) for store in work.inputs.stores) and (
        any(one.scored_gold or (not one.terms and work.designs[one.design].factors) for one in work.answers)
        or any(sitting.unanswered for own in work.sittings().values() for sitting in own)
    ):
        warn("The server is still running, and the bonus of an unfinished sitting can fall. It is safer to pay later.")
