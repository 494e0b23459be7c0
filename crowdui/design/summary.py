"""A design's summary, as paragraphs and tables."""

import math

from crowdui.base.money import format_money
from crowdui.base.summary import Block, Rows
from crowdui.base.text import in_words
from crowdui.design.accuracy import Performance
from crowdui.design.alternatives import upgrades, wrong_guesses
from crowdui.design.base_design import BaseDesign
from crowdui.design.checks import MAX_WORKERS
from crowdui.design.explain import explain
from crowdui.design.forecast import forecast_of
from crowdui.design.kinds import kind_of
from crowdui.design.recall import named_goals
from crowdui.design.told_prior import commonest
from crowdui.design.wording import rough_chance

SCORED = 5  # the number of scored answers for which a multiplicative bonus is shown
ROUGH_WITH_MANY_LABELS = (
    "The prediction is rough: the model spreads mistakes evenly, while people confuse labels that look alike. With "
    "this many labels no range for real crowds is given, nor a forecast for each label. Only a pilot shows what real "
    "people do."
)


def blocks(design: BaseDesign, currency: str) -> list[Block]:
    if _is_brief(design):
        return _brief(design, currency)
    sections = (_question(design, currency), _accuracy(design), _pay(design, currency), _outlook(design, currency))
    return [*(block for section in sections for block in section), *(f"Note: {note}" for note in _notes(design))]


def _is_brief(design: BaseDesign) -> bool:
    return design.many_labels and design.family == "plain" and not (design.costs or design.recall)


def _brief(design: BaseDesign, currency: str) -> list[Block]:
    """The plain question about many labels, with the one forecast that is quick and has something to go on."""
    forecast, explained = forecast_of(design), explain(design, currency)
    notes = [forecast.futility, *design.notes, ROUGH_WITH_MANY_LABELS]
    return [
        _job(design),
        f"Ask (plain): {design.question}",
        [explained.header, *explained.rows],
        [("Predicted", "error"), ("This question, with MAP", *_figures(design, forecast.performance))],
        _earnings(design, currency),
        *(f"Note: {note}" for note in notes if note),
    ]


def _job(design: BaseDesign) -> str:
    return f"Items: {mix_in_words(design)}. Workers: {design.workers} an item. {crowd_in_words(design)}"


def percent_text(value: float) -> str:
    if math.isnan(value):
        return "never given"
    return "<0.01%" if 0 < value < 0.00005 else f"{value:.2%}"


def _figures(design: BaseDesign, result: Performance) -> tuple[str, ...]:
    error = percent_text(result.error) + (f" ± {result.stderr:.2%}" if result.stderr else "")
    return (error, f"{result.cost:.4g}") if design.judged_by_cost else (error,)


def _figure_names(design: BaseDesign) -> tuple[str, ...]:
    return ("error", "cost an item") if design.judged_by_cost else ("error",)


def _question(design: BaseDesign, currency: str) -> list[Block]:
    explained = explain(design, currency)
    table: Rows = [("Share of the bonus kept" if design.factors else "Bonus", *explained.header[1:]), *explained.rows]
    if len(design.labels) > 5 and any(explained.pay):
        table = [(table[0][0], ""), *zip((choice.text for choice in design.choices), explained.pay, strict=True)]
    if any(choice.id != choice.text for choice in design.choices):
        ids = ["id", *(choice.id for choice in design.choices)]
        table = [(*row, name) for row, name in zip(table, ids, strict=True)]
    return [
        _job(design),
        f"Ask ({design.family}{'' if design.rule == 'table' else f', {design.rule} rule'}): {design.question}",
        table,
    ]


def _accuracy(design: BaseDesign) -> list[Block]:
    forecast = forecast_of(design)
    rivals = {
        "This question, with MAP": forecast.performance,
        "Plain question, with majority vote": forecast.plain_majority,
        "Plain question, with MAP": forecast.plain,
        "Ceiling (full distribution)": forecast.ceiling,
        **({"Floor (any number of workers)": forecast.floor} if design.model.hard_items else {}),
    }
    header = ("Predicted", *_figure_names(design))
    result: list[Block] = [[header, *((name, *_figures(design, figure)) for name, figure in rivals.items())]]
    result += [text for text in (recall_in_words(design), real_range_in_words(design)) if text]
    if any(figure.stderr for figure in rivals.values()):
        result.append("A figure with ± is a seeded estimate, with its standard error.")
    if design.family not in ("plain", "rating") and not forecast.futility:
        needed = forecast.plain_workers or f"more than {MAX_WORKERS:,}"
        if forecast.performance.cost < forecast.plain.cost * (1 - 1e-9):
            result.append(f"To match this, the plain question with MAP would need {needed} workers an item.")
        else:
            result.append("The plain question is predicted to be as good or better, and is simpler.")
    columns = (forecast.recall, forecast.precision, forecast.plain.recall, forecast.plain.precision)
    by_label = [(label, *map(percent_text, row)) for label, *row in zip(design.labels, *columns, strict=True)]
    return [*result, [("Predicted", "recall", "precision", "plain recall", "plain precision"), *by_label]]


def _earnings(design: BaseDesign, currency: str) -> str:
    forecast, scored = forecast_of(design), SCORED if design.factors else 1
    honest, guess = forecast.expected_total(scored), forecast.expected_total(scored, guessing=True)
    amounts = [format_money(cents, currency) for cents in (honest, guess, max(0, honest - guess))]
    return (
        f"Expected bonus for {f'{scored} scored answers' if design.factors else 'a scored answer'}: {amounts[0]}. "
        f"Guessing earns {amounts[1]}, so looking earns {amounts[2]} more."
    )


def _pay(design: BaseDesign, currency: str) -> list[Block]:
    text = _earnings(design, currency)
    if design.choices:
        text += " Certified: the honest answer pays best at every belief that a worker can reach"
        text += "." if forecast_of(design).ties else ", with no ties."
    return [text]


def _outlook(design: BaseDesign, currency: str) -> list[Block]:
    result: list[Block] = []
    rows: Rows = []
    for upgrade in upgrades(design):
        gains = upgrade.performance.cost < forecast_of(design).performance.cost * (1 - 1e-6)
        figures = _figures(design, upgrade.performance) if gains else ("no gain", "")[: len(_figure_names(design))]
        rows.append((f"{upgrade.choices} choices, up to {format_money(upgrade.max_bonus, currency)}", *figures))
    if rows:
        result.append([("What more would buy", *_figure_names(design)), *rows])
    if guesses := wrong_guesses(design):
        header = (f"{_figure_names(design)[-1].capitalize()} if the noise is really", "as designed", "once fitted")
        rows = [
            (f"{guess.noise:g}", *(_figures(design, one)[-1] for one in (guess.unchanged, guess.refitted, guess.best)))
            for guess in guesses
        ]
        result.append([(*header, "best design for it"), *rows])
    return result


def _notes(design: BaseDesign) -> list[str]:
    forecast, notes = forecast_of(design), list(design.notes)
    if forecast.futility:
        notes.insert(0, forecast.futility)
    if forecast.ties:
        how = (
            "The wording settles them"
            if design.family == "threshold" and not forecast.ties.alike
            else "We assume that they split evenly"
        )
        notes.append(
            f"Two choices pay the same for {rough_chance(forecast.ties.share)} of answers. {how}, but if they all go "
            f"one way the error can be {percent_text(forecast.ties.worst_error)}."
        )
    if design.choices:
        unused = [f"“{c.text}”" for c, row in zip(design.choices, design.likelihood(), strict=True) if not row.any()]
        if unused:
            notes.append(f"The model's workers never answer {in_words(unused, 'or')}.")
    if note := kind_of(design).note:
        notes.append(note)
    if design.factors:
        notes.append("A multiplicative bonus falls toward 0 as more answers are scored. Score only a few.")
    return [*notes, "These are the model's predictions. Only a pilot shows what real people do."]


def crowd_in_words(design: BaseDesign) -> str:
    model, noise = design.model, " to ".join(f"{value:g}" for value in design.noise_range or [design.model.noise])
    return (
        f"One worker is about {model.plain_accuracy(len(design.labels)):.0%} right on an even mix of labels "
        f"(noise {noise}, samples {model.describe_samples()}). {hard_items_in_words(design)}"
    )


def hard_items_in_words(design: BaseDesign) -> str:
    if not design.model.hard_items:
        return "All items are taken to be equally hard, as in the paper's model."
    typical = ", as in a typical real crowd" if design.model.is_typical(len(design.labels)) else ""
    return f"{100 * design.model.hard_items:.2g}% of the items are taken to mislead most workers{typical}."


def real_range_in_words(design: BaseDesign) -> str:
    """Nothing for a crowd whose hard items were fitted or given."""
    if design.model.hard_items and not design.model.is_typical(len(design.labels)):
        return ""
    low, high = forecast_of(design).real_range
    return f"Real crowds differ: with workers this accurate, expect an error of {low:.1%} to {high:.1%}."


def goals_in_words(design: BaseDesign) -> str:
    goals = named_goals(design.labels, design.recall)
    return in_words([f"{rough_chance(goal)} of {label}" for label, goal in goals.items()])


def recall_in_words(design: BaseDesign) -> str:
    if not design.recall:
        return ""
    text = f"The goal is to find {goals_in_words(design)}. Errors with MAP are at that recall."
    if sum(recall > 0 for recall in forecast_of(design).plain.recall) == 1:
        text += " The plain question reaches it only by giving every item that label."
    return text


def mix_in_words(design: BaseDesign) -> str:
    shares = [f"{rough_chance(design.prior[at])} {design.labels[at]}" for at in commonest(design)]
    if not design.many_labels:
        return in_words(shares)
    if max(design.prior) - min(design.prior) < 1e-9:
        return f"{len(design.labels):,} equally common labels"
    return in_words([*shares, f"{len(design.labels) - len(shares):,} other labels"])


def question_in_words(design: BaseDesign) -> str:
    choices = in_words([f"“{choice.text}”" for choice in design.choices], "or")
    if design.many_labels and design.choices:
        choices = f"{len(design.choices):,} choices"
    return f"“{design.question}” with {choices or 'a slider'}"
