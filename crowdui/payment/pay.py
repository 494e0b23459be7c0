"""Work out bonuses, write the list to pay from, and keep the ledger. No platform is called."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from crowdui.answers.collected import collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, paths_in, protect_inputs, read_bytes, write_files
from crowdui.base.money import format_money
from crowdui.base.summary import Block, Summarised
from crowdui.payment import lists
from crowdui.payment.accounts import accounts, currency_of, refuse_unsettled
from crowdui.payment.ledger import open_ledger
from crowdui.payment.ledger_location import find_ledger, note_payment
from crowdui.payment.overlap import pair_up, same_terms
from crowdui.payment.records import BonusList, GoldAnswer, total
from crowdui.payment.work import check_inputs, read_work, warn_if_unfinished
from crowdui.platforms import BONUS_LISTS, of_platform
from crowdui.platforms.platform import BonusFormat, Line
from crowdui.study.gold import LabelSource
from crowdui.study.sources import DesignSource
from crowdui.study.workers import WorkerSource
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
    distinct: WorkerSource = (),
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
        scored_gold, seed, currency: The terms of pay, where neither the answers nor a study state them.
        mark_paid, discard: Record the open list as paid, or replace it. Until then, a rerun gives the same list.
        distinct: Workers whose answers are new work, although their ids look like others respelt.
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
    check_inputs(inputs)
    path = find_ledger(inputs, ledger)
    if not mark_paid and table_format(out) not in (None, "csv"):
        raise CrowdUIError(f"Cannot write {out}: a list to pay from is in the platform's own CSV. Name a .csv file.")
    files = () if out is None else (as_path(out), _statements_path(as_path(out), path))
    protect_inputs([path, *files], [*inputs.files, *inputs.sources])
    if mark_paid:
        payout = _mark_paid(path, files, paths_in(inputs.sources))
        note_payment(path, inputs.stores)
        return payout
    work = read_work(inputs, scored_gold, seed, currency)
    warn_if_unfinished(work)
    with open_ledger(path, create=bool(files)) as book:
        if discard or files:
            refuse_unsettled(book.latest("open"))
        if discard:
            book.close_list("discarded")
        waiting = book.latest("open")
        currency = currency_of(work, book, path)
        if form.currencies and currency not in form.currencies:
            raise CrowdUIError(
                f"This study pays in {currency}, and {platform} only in {' or '.join(form.currencies)}. "
                "Use `platform='plain'`."
            )
        lines, known = accounts(book, work, currency, distinct)
        if not files:
            if waiting:
                state = "was sent, but may not have been paid" if waiting.transfer else "is not yet marked paid"
                warn(f"{waiting} {state}, so these amounts include it.")
            return _payout(lines, currency, "preview", path)
        if waiting:
            lines = _same_list(waiting, lines, known, form, currency)
        elif total(lines := lists.without_refused(lines, form, currency)):
            book.add(currency, lines, known, work.designs)
        for caution in form.cautions([line.worker for line in lines if line.bonus_cents]):
            warn(caution)
        if not form.currencies:  # the list is in no platform's format
            lists.warn_if_from_prolific(lines, inputs.stores)
        texts = (lists.list_text(lines, form, currency), lists.statements_text(lines, currency))
        write_files(dict(zip(files, texts, strict=True)))  # inside the transaction: no list without its file
    return _payout(lines, currency, "open" if total(lines) else "nothing due", path, files)


def _statements_path(out: Path, ledger: Path) -> Path:
    if out.is_dir() or not out.name:
        raise CrowdUIError(f"Cannot write {out}: it is a folder. Give a file name.")
    is_device = out.parent == Path("/dev") or (out.exists() and not out.is_file())
    return ledger.with_name("statements.csv") if is_device else out.with_name(f"{out.stem}-statements.csv")


def _same_list(
    waiting: BonusList, lines: list[Line], known: list[GoldAnswer], form: BonusFormat, currency: str
) -> list[Line]:
    """The open list again. It may have been sent to the platform, so it never changes unless the user says so."""
    pairs = pair_up(known, waiting.answers)
    holds = len(pairs) == len(waiting.answers) and all(
        same_terms(known[new], waiting.answers[old]) and known[new].truth == waiting.answers[old].truth
        for old, new in pairs.items()
    )
    if not holds or currency != waiting.currency or lists.refused(waiting.lines, form):
        other = "another platform or currency" if holds else "other answers, gold or terms"
        raise CrowdUIError(
            f"{waiting} is not yet marked paid, and was made for {other}. If you have paid it, "
            "run with `mark_paid=True` first. If you never will, add `discard=True`."
        )
    listed = {line.worker: line.bonus_cents for line in waiting.lines}
    more = sum(max(line.bonus_cents - listed.get(line.worker, 0), 0) for line in lines)
    later = f" Another {format_money(more, currency)} is due, and will be on the next list." if more else ""
    warn(f"{waiting} is not yet marked paid, so here it is again, unchanged. Pay it only once.{later}")
    return waiting.lines


def _mark_paid(path: Path, files: Sequence[Path], sources: Sequence[Path]) -> Payout:
    for source in sources:
        if not source.exists():
            raise CrowdUIError(f"There is no file {source}. Nothing was marked. Check the path.")
    with open_ledger(path) as book:
        refuse_unsettled(waiting := book.latest("open"))
        if waiting is None:
            last = book.latest("paid")
            why = f"{last} is already marked paid." if last else "Write one with `out`, and pay it, first."
            raise CrowdUIError(f"{path} has no list waiting to be marked paid. {why}")
        if files and not files[0].exists():
            raise CrowdUIError(
                f"There is no list at {files[0]}. Nothing was marked. Check the path. If you did pay the list that is "
                f"waiting, run again without `out`. That is {waiting}."
            )
        if files and files[0].is_file():
            written = [lists.list_text(waiting.lines, form, waiting.currency).encode() for form in BONUS_LISTS.values()]
            if read_bytes(files[0]).split() not in [text.split() for text in written]:
                raise CrowdUIError(
                    f"{waiting} is the one waiting, and {files[0]} differs from it. Nothing was marked. "
                    "If you did pay that very list, run again without `out`."
                )
        book.close_list("paid")
    return _payout(waiting.lines, waiting.currency, "paid", path)


def _payout(lines: Sequence[Line], currency: str, state: str, ledger: Path, files: tuple[Path, ...] = ()) -> Payout:
    bonuses = pd.DataFrame(lines, columns=list(Line._fields)).drop(columns="assignment")
    return Payout(bonuses, currency, state, ledger, files)
