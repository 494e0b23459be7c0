"""What each worker is due: all that was earned, less all that the ledger shows as paid."""

from pathlib import Path

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import counted, listing
from crowdui.payment.gold_mix import warn_of_gold_mix
from crowdui.payment.ledger import Ledger
from crowdui.payment.overlap import merge
from crowdui.payment.records import BonusList, GoldAnswer, total
from crowdui.payment.respelling import check_spelling
from crowdui.payment.scoring import score
from crowdui.payment.statements import statement, statement_languages
from crowdui.payment.work import Work
from crowdui.platforms.platform import Line
from crowdui.study.settings import Settings
from crowdui.study.workers import WorkerSource, read_workers


def currency_of(work: Work, book: Ledger, path: Path) -> str:
    paid = book.latest("paid")
    if paid and work.currency not in (None, paid.currency):
        raise CrowdUIError(
            f"{path} has paid in {paid.currency}, not {work.currency}. Correct the currency or, if this is another "
            "study, give it a ledger of its own with `ledger`."
        )
    earlier = paid or book.latest("open")
    return work.currency or (earlier.currency if earlier else Settings.currency)


def accounts(
    book: Ledger, work: Work, currency: str, distinct: WorkerSource = ()
) -> tuple[list[Line], list[GoldAnswer]]:
    """A line for each worker, and every gold answer known."""
    last, paid, erased = book.latest("paid"), book.paid_cents(), book.erased(work.answers)
    current, earlier = [answer for answer in work.answers if answer not in erased], last.answers if last else []
    if gone := {answer.worker for answer in erased} - {answer.worker for answer in current}:
        warn(f"Left out {counted(len(gone), 'worker')} whom you paid and then erased. Delete old copies of answers.")
    known, new, changed = merge(earlier, current)
    if len(work.inputs.sources) == len(work.inputs.stores):  # no spreadsheet has touched them
        check_spelling(new, set(known) - set(new) - set(current), read_workers(distinct))
    else:
        check_spelling(new, known, read_workers(distinct), one_file=len(work.inputs.sources) == 1)
    if changed:
        warn(
            f"{changed:,} of these answers were already paid with another design, draw or content, and stay as they "
            "were paid. If they belong to another study, give it a ledger of its own with `ledger`."
        )
    designs = book.designs({answer.design for answer in known} - work.designs.keys()) | work.designs
    sittings = score((answer for answer in known if answer.worker in work.assignments), designs)
    language_of, lines = statement_languages(work.inputs), []
    for worker, assignment in work.assignments.items():
        if worker not in gone:
            own, before = sittings.get(worker, []), paid.get(worker, 0)
            checked, earned = sum(len(s.scored) for s in own), sum(s.cents for s in own)
            text = statement(own, designs, before, currency, language_of(worker))
            lines.append(Line(worker, assignment, checked, earned, before, max(earned - before, 0), text))
    if total(lines):
        for name, part in work.inputs.parts.items():
            scored = [one for own in sittings.values() for s in own for one in s.scored if one.question == name]
            warn_of_gold_mix(scored, part.arms)
    if ahead := [line.worker for line in lines if line.paid_before_cents > line.earned_cents]:
        warn(
            f"Later answers or changed gold leave {listing(ahead)} with less than was already paid. Nothing is taken "
            "back, but it counts towards later bonuses."
        )
    return lines, known


def refuse_unsettled(waiting: BonusList | None) -> None:
    """A list that went to Prolific with no clear reply may have been paid, so nothing may replace it."""
    if waiting and waiting.transfer:
        raise CrowdUIError(
            f"{waiting} was sent to Prolific, and whether it was paid is unknown. Nothing more can be paid until "
            "that is settled, with `Prolific.settle`."
        )
