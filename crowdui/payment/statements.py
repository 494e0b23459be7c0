"""Each worker's statement, in that worker's language."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial

from crowdui.answers.collected import Collected
from crowdui.base.catalogue import load_language
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.language import ENGLISH, Language
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.payment.records import GoldAnswer
from crowdui.payment.scoring import ScoredSitting


def statement_languages(inputs: Collected) -> Callable[[str], Language]:
    """For each worker, the language that a database says they read. Failing that, the study's first."""
    codes = {worker: code for store in inputs.stores for worker, code in store.languages.items()}
    offered = inputs.study.languages if inputs.study else ()

    @cache
    def by_code(code: str) -> Language:
        try:
            return next((language for language in offered if language.code == code), None) or load_language(code)
        except CrowdUIError:
            warn(f"The catalogue for {code!r} is the study's own, so those statements are in English. Give the study.")
            return ENGLISH

    return lambda worker: by_code(codes[worker]) if worker in codes else offered[0] if offered else ENGLISH


def statement(
    sittings: Sequence[ScoredSitting],
    designs: Mapping[str, Design],
    paid_before: int,
    currency: str,
    language: Language,
) -> str:
    """How a worker's bonus came about. It names no item, so that it gives no gold away."""
    checked, earned = sum(len(s.scored) for s in sittings), sum(s.cents for s in sittings)
    say, money = language.say, partial(language.money, currency=currency)
    if not checked:
        return say("None of your answers was to an item that we check, so there is no bonus.")
    parts = [say("We checked {count} of your answers.", count=language.number(checked))]
    products = [s for s in sittings if s.scored and designs[s.scored[0].design].rule == "multiplicative"]
    sums = [s for s in sittings if s.scored and designs[s.scored[0].design].rule != "multiplicative"]
    parts += [*_sums(sums, designs, currency, language), *_products(products, designs, currency, language)]
    parts.append(say("Your bonus is {amount}.", amount=money(earned)))
    paid, due = money(paid_before), money(earned - paid_before)
    if earned > paid_before > 0:
        parts.append(say("You were paid {paid} before, so {amount} is due now.", paid=paid, amount=due))
    elif paid_before:
        parts.append(say("You were paid {paid} before, so nothing more is due now.", paid=paid))
    return " ".join(parts)


def _sums(
    sittings: Sequence[ScoredSitting], designs: Mapping[str, Design], currency: str, language: Language
) -> list[str]:
    """The workings of every question together. A question's name beside an amount could give its gold away."""
    say, money = language.say, partial(language.money, currency=currency)
    scored = [answer for sitting in sittings for answer in sitting.scored]
    stated = {key for key in {answer.design for answer in scored} if kind_of(designs[key]).stated}
    pays, lines = _pays([answer for answer in scored if answer.design not in stated], designs), []
    if earned := [
        language.say_count("{count} earned {amount}", "{count} earned {amount} each", n, amount=money(float(pay)))
        for pay, n in pays
    ]:
        lines.append(say("{earnings}.", earnings=language.series(earned)))
    if stated:
        top = money(max(designs[key].max_bonus for key in stated))
        lines.append(
            say("Each of the others earned up to {amount}, by the chance that you gave the true label.", amount=top)
            if earned
            else say("Each earned up to {amount}, by the chance that you gave the true label.", amount=top)
        )
    if missing := sum(sitting.unanswered for sitting in sittings):
        amount = money(sum(sitting.unanswered * sitting.scored[0].unanswered for sitting in sittings))
        lines.append(
            say(
                "The items that we check and that you did not answer ({count}) earned {amount} in all.",
                count=language.number(missing),
                amount=amount,
            )
        )
    return lines


def _products(
    sittings: Sequence[ScoredSitting], designs: Mapping[str, Design], currency: str, language: Language
) -> list[str]:
    say, money, lines = language.say, partial(language.money, currency=currency), []
    if len(sittings) > 10:
        count = language.number(len(sittings))
        return [say("Each of your {count} sittings was scored by itself, by the shares in the table.", count=count)]
    for sitting in sittings:
        first = sitting.scored[0]
        shares = [_kept(n, share, language) for share, n in _pays(sitting.scored, designs)]
        if sitting.unanswered:
            count, share = language.number(sitting.unanswered), language.percent(first.unanswered)
            shares.append(say("each one that you did not answer ({count}) kept {share}", count=count, share=share))
        lines.append(
            say(
                "From a start of {start}, {shares}, which left {amount}.",
                start=money(designs[first.design].max_bonus * (len(sitting.scored) + sitting.unanswered)),
                shares=language.series(shares),
                amount=money(sitting.cents),
            )
        )
    return lines


def _pays(answers: Sequence[GoldAnswer], designs: Mapping[str, Design]) -> list[tuple[float | Fraction, int]]:
    """Each amount or share, the highest first, with how many answers earned it."""
    return sorted(Counter(designs[one.design].pay_for(one.answer, one.truth) for one in answers).items(), reverse=True)


def _kept(count: int, share: float | Fraction, language: Language) -> str:
    kept = language.say("all") if share == 1 else language.say("nothing") if share == 0 else str(share)
    return language.say_count("{count} kept {share}", "{count} kept {share}", count, share=kept)
