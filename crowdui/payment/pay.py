"""Work out bonuses, write the list to pay from, and keep the ledger. No platform is called."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from crowdui.answers.collected import Collected, collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import PAID_REPEATS, Sources
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, protect_inputs, read_bytes, write_files
from crowdui.base.language import Language
from crowdui.base.money import format_money
from crowdui.base.summary import Block, Summarised
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.payment import lists, scoring
from crowdui.payment.gold_mix import warn_of_gold_mix
from crowdui.payment.languages import statement_languages
from crowdui.payment.ledger import BonusList, GoldAnswer, Ledger, open_ledger
from crowdui.payment.ledger_location import find_ledger
from crowdui.platforms import BONUS_LISTS, of_platform
from crowdui.platforms.platform import BonusFormat, Line
from crowdui.store.database import is_served
from crowdui.study.gold import LabelSource
from crowdui.study.settings import Settings
from crowdui.study.sources import DesignSource
from crowdui.tables.write import table_format

_NEXT_STEP = {
    "preview": "This is a preview, and the ledger does not know of it. To write a list to pay from, give `out`.",
    "open": "Nobody is paid yet. Pay this list on the platform, then run again with `mark_paid=True`.",
    "paid": "It is now marked paid. Do not send it to the platform again.",
    "nothing due": "Nothing is due, so the list is empty.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Payout(Summarised):
    """A list of bonuses. `state` is "preview", "open" (written, not yet marked paid), "paid" or "nothing due".

    `bonuses` has `worker, checked, earned_cents, paid_before_cents, bonus_cents, statement`.
    """

    bonuses: pd.DataFrame
    currency: str
    state: str
    ledger: Path
    files: tuple[Path, ...] = ()  # the list and the statements, if they were written

    @property
    def total_cents(self) -> int:
        return int(self.bonuses["bonus_cents"].sum())

    def _blocks(self) -> list[Block]:
        total, due = format_money(self.total_cents, self.currency), (self.bonuses["bonus_cents"] > 0).sum()
        before = int(self.bonuses["paid_before_cents"].sum())
        lines = [f"Bonuses: {total} ({self.currency}) to {due:,} of {len(self.bonuses):,} workers, before fees."]
        lines += [f"Paid to them before: {format_money(before, self.currency)}."] if before else []
        lines += [f"{what}: {path}" for what, path in zip(("List", "Statements"), self.files, strict=False)]
        new = "" if before or self.state == "paid" else " (it shows no earlier payment to these workers)"
        return ["\n".join([*lines, f"Ledger: {self.ledger}{new}", _NEXT_STEP[self.state]])]

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return super()._repr_html_() + self.bonuses.to_html(index=False, max_rows=20)


def pay(
    answers: Sources,
    design: DesignSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    platform: str = "plain",
    out: StrPath | None = None,
    ledger: StrPath | None = None,
    scored_gold: int | None = None,
    seed: int | None = None,
    currency: str | None = None,
    mark_paid: bool = False,
    discard: bool = False,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Payout:
    """Score answers against gold, and write the bonuses still due. No platform is called.

    Args:
        answers: Anything that `read_answers` takes. A study's database brings its own design and gold.
        design: The design that workers saw, or their study, in any form that `read_answers` takes.
        gold: Known labels, in any form that `aggregate` takes.
        platform: The list's format: prolific, mturk or plain.
        out: Where to write the list. Without it, this is a preview.
        ledger: The record of payments. By default, bonuses.ledger beside the study.
        scored_gold, seed, currency: The terms of pay, where no study states them.
        mark_paid, discard: Record the open list as paid, or replace it. Until then, a rerun gives the same list.
        task_column, worker_column, label_column, rows, encoding: How to read the files, as in `read_answers`.

    Returns:
        The bonus of each worker, in cents.

    >>> answers, _ = crowdui.simulate("design.json", items="gold.csv")
    >>> crowdui.pay(answers, "study.toml", out="bonuses.csv").state
    'open'
    """
    form = of_platform(BONUS_LISTS, platform, "bonus list")
    if mark_paid and discard:
        raise CrowdUIError("A list is either paid or discarded. Give `mark_paid` or `discard`, not both.")
    inputs = collect(answers, design, gold, ReadOptions(task_column, worker_column, label_column, rows, encoding))
    if not inputs.arms:
        raise CrowdUIError("Pay needs the terms that workers were promised. Give a `Study`, or `design` and `gold`.")
    if not inputs.gold:
        raise CrowdUIError("There is no gold to score answers against, so no bonus is due. To pay one, give `gold`.")
    scored_gold, seed = inputs.term("scored_gold", scored_gold), inputs.term("seed", seed)
    currency = inputs.term("currency", currency)
    path = find_ledger(inputs) if ledger is None else as_path(ledger)
    if not mark_paid and table_format(out) not in (None, "csv"):
        raise CrowdUIError(f"Cannot write {out}: a list to pay from is in the platform's own CSV. Name a .csv file.")
    files = () if out is None else (as_path(out), _statements_path(as_path(out), path))
    protect_inputs([path, *files], [*inputs.files, *inputs.sources])
    if mark_paid:
        return _mark_paid(path, files)
    frame, current = _read(inputs, scored_gold, seed or 0)
    with open_ledger(path, create=bool(files)) as book:
        if discard:
            book.close_list("discarded")
        waiting = book.latest("open")
        currency = _currency(currency, book.latest("paid"), waiting, path)
        if form.currencies and currency not in form.currencies:
            raise CrowdUIError(
                f"This study pays in {currency}, and {platform} only in {' or '.join(form.currencies)}. "
                "Use `platform='plain'`."
            )
        lines, known = _accounts(book, inputs.arms, current, _assignments(frame), currency, statement_languages(inputs))
        if not files:
            if waiting:
                warn(f"{_named(waiting)} is not yet marked paid, so these amounts include it.")
            return _payout(lines, currency, "preview", path)
        if waiting:
            lines = _same_list(waiting, lines, known, form, currency)
        elif _total(lines := lists.without_refused(lines, form, currency)):
            book.add(currency, lines, known, scoring.by_fingerprint(inputs.arms))
        for caution in form.cautions([line.worker for line in lines if line.bonus_cents]):
            warn(caution)
        texts = (lists.list_text(lines, form, currency), lists.statements_text(lines, currency))
        write_files(dict(zip(files, texts, strict=True)))  # inside the transaction: no list without its file
    return _payout(lines, currency, "open" if _total(lines) else "nothing due", path, files)


def _statements_path(out: Path, ledger: Path) -> Path:
    if out.is_dir() or not out.name:
        raise CrowdUIError(f"Cannot write {out}: it is a folder. Give a file name.")
    is_device = out.parent == Path("/dev") or (out.exists() and not out.is_file())
    return ledger.with_name("statements.csv") if is_device else out.with_name(f"{out.stem}-statements.csv")


def _read(inputs: Collected, scored_gold: int | None, seed: int) -> tuple[pd.DataFrame, list[GoldAnswer]]:
    """All the answers, and those to gold."""
    can_fall = scored_gold or any(arm.rule == "multiplicative" for arm in inputs.arms.values())
    if can_fall and any(is_served(store.path) for store in inputs.stores):
        warn("The server is still running, and the bonus of an unfinished sitting can fall. It is safer to pay later.")
    if any(isinstance(source, pd.DataFrame) and source.attrs.get(PAID_REPEATS) for source in inputs.sources):
        raise CrowdUIError(
            "This frame lacks the answers of workers who met a gold item in a second HIT, and those earn a bonus too. "
            "Give pay the files, or read them with `keep_repeats=True`."
        )
    frame = inputs.read(keep_repeats=True)
    if not (current := scoring.gold_answers(frame, inputs.arms, inputs.gold, scored_gold, seed)):
        raise CrowdUIError(
            f"Nobody has answered a gold item. The gold is {listing(inputs.gold, most=3)}, and the answers are to "
            f"{listing(frame['task'].unique(), most=3)}. Check the gold, and `task_column`."
        )
    return frame, current


def _assignments(frame: pd.DataFrame) -> dict[str, str]:
    """Every worker, with an assignment that a platform can attach the bonus to."""
    pairs = frame.reindex(columns=["worker", "assignment"], fill_value="").drop_duplicates()
    return dict(sorted(zip(pairs["worker"], pairs["assignment"], strict=True)))


def _currency(stated: str | None, paid: BonusList | None, waiting: BonusList | None, path: Path) -> str:
    if paid and stated not in (None, paid.currency):
        raise CrowdUIError(
            f"{path} has paid in {paid.currency}, not {stated}. Correct the currency or, if this is another "
            "study, give it a ledger of its own with `ledger`."
        )
    earlier = paid or waiting
    return stated or (earlier.currency if earlier else Settings.currency)


def _accounts(
    book: Ledger,
    arms: Mapping[str, Design],
    current: list[GoldAnswer],
    assignments: Mapping[str, str],
    currency: str,
    language_of: Callable[[str], Language],
) -> tuple[list[Line], list[GoldAnswer]]:
    """A line for each worker, who is due all earnings so far less all payments; and every gold answer known."""
    last, paid = book.latest("paid"), book.paid_cents()
    known = scoring.merge(last.answers if last else [], current)
    designs = scoring.by_fingerprint(arms)
    designs |= {key: book.design(key) for key in {answer.design for answer in known} - designs.keys()}
    sittings = scoring.score((answer for answer in known if answer.worker in assignments), designs)
    lines = []
    for worker, assignment in assignments.items():
        own, before = sittings.get(worker, []), paid.get(worker, 0)
        checked, earned = sum(len(s.scored) for s in own), sum(s.cents for s in own)
        text = lists.statement(own, before, currency, language_of(worker))
        lines.append(Line(worker, assignment, checked, earned, before, max(earned - before, 0), text))
    if _total(lines):
        warn_of_gold_mix((sitting for own in sittings.values() for sitting in own), arms)
    if ahead := [line.worker for line in lines if line.paid_before_cents > line.earned_cents]:
        warn(
            f"Later answers or changed gold leave {listing(ahead)} with less than was already paid. Nothing is taken "
            "back, but it counts towards later bonuses."
        )
    return lines, known


def _same_list(
    waiting: BonusList, lines: list[Line], known: list[GoldAnswer], form: BonusFormat, currency: str
) -> list[Line]:
    """The open list again. It may have been sent to the platform, so it never changes unless the user says so."""
    pairs = scoring.pair_up(known, waiting.answers)
    holds = len(pairs) == len(waiting.answers) and all(
        scoring.same_terms(known[new], waiting.answers[old]) and known[new].truth == waiting.answers[old].truth
        for old, new in pairs.items()
    )
    if not holds or currency != waiting.currency or lists.refused(waiting.lines, form):
        other = "another platform or currency" if holds else "other answers, gold or terms"
        raise CrowdUIError(
            f"{_named(waiting)} is not yet marked paid, and was made for {other}. If you have paid it, "
            "run with `mark_paid=True` first. If you never will, add `discard=True`."
        )
    listed = {line.worker: line.bonus_cents for line in waiting.lines}
    more = sum(max(line.bonus_cents - listed.get(line.worker, 0), 0) for line in lines)
    later = f" Another {format_money(more, currency)} is due, and will be on the next list." if more else ""
    warn(f"{_named(waiting)} is not yet marked paid, so here it is again, unchanged. Pay it only once.{later}")
    return waiting.lines


def _mark_paid(path: Path, files: Sequence[Path]) -> Payout:
    with open_ledger(path) as book:
        waiting = book.latest("open")
        if waiting is None:
            last = book.latest("paid")
            why = f"{_named(last)} is already marked paid." if last else "Write one with `out`, and pay it, first."
            raise CrowdUIError(f"{path} has no list waiting to be marked paid. {why}")
        if files and files[0].is_file():
            written = [lists.list_text(waiting.lines, form, waiting.currency).encode() for form in BONUS_LISTS.values()]
            if read_bytes(files[0]).split() not in [text.split() for text in written]:
                raise CrowdUIError(
                    f"{_named(waiting)} is the one waiting, and {files[0]} differs from it. Nothing was marked. "
                    "If you did pay that very list, run again without `out`."
                )
        book.close_list("paid")
    return _payout(waiting.lines, waiting.currency, "paid", path)


def _total(lines: Iterable[Line]) -> int:
    return sum(line.bonus_cents for line in lines)


def _named(bonuses: BonusList) -> str:
    return f"List {bonuses.number} ({format_money(_total(bonuses.lines), bonuses.currency)}, written {bonuses.written})"


def _payout(lines: Sequence[Line], currency: str, state: str, ledger: Path, files: tuple[Path, ...] = ()) -> Payout:
    bonuses = pd.DataFrame(lines, columns=list(Line._fields)).drop(columns="assignment")
    return Payout(bonuses, currency, state, ledger, files)
