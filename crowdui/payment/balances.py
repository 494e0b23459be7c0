"""What the workers of one database have earned, have been paid and are owed; and erasing one from the ledger."""

from pathlib import Path
from typing import NamedTuple

from crowdui.base.errors import CrowdUIError
from crowdui.payment.ledger import open_ledger, vacuum
from crowdui.payment.ledger_location import ledger_of
from crowdui.payment.overlap import merge
from crowdui.payment.scoring import by_fingerprint, gold_answers, score
from crowdui.store.snapshot import StoredStudy
from crowdui.study.study import Study


class Balance(NamedTuple):
    """In cents. What was `earned` in this database is `paid` or `owed`."""

    earned: int
    paid: int
    owed: int
    unsure: int  # of what is owed, the part that went to a platform with no clear reply


def balances(stored: StoredStudy, study: Study | None = None, ledger: Path | None = None) -> dict[str, Balance]:
    """The balance of each worker who answered gold, as `pay` would have it. It changes nothing, and never warns."""
    screen = [design for part in stored.questions.values() for design in part.arms.values()]
    designs = {key: design for part in stored.parts.values() for key, design in by_fingerprint(part.arms).items()}
    draw = stored.scored_gold, stored.seed
    answers = [
        answer
        for name, part in stored.parts.items()
        for answer in gold_answers(part.answers, part.arms, part.gold, *draw, question=name, beside=screen)
    ]
    here = score(answers, designs)
    with open_ledger(ledger or ledger_of(stored, study), write=False) as book:
        last, waiting, paid = book.latest("paid"), book.latest("open"), book.paid_cents()
        erased = book.erased(answers)  # paid, and then erased from another database that shares the ledger
        known = merge(last.answers, [one for one in answers if one not in erased]).answers if last else answers
        designs |= book.designs({answer.design for answer in known} - designs.keys())
    in_all = score(known, designs) if last else here  # an earlier round may share the ledger
    sent = {line.worker: line.bonus_cents for line in waiting.lines} if waiting and waiting.transfer else {}
    found = {}
    for worker, sittings in here.items():
        earned = sum(sitting.cents for sitting in sittings)
        owed = min(max(sum(sitting.cents for sitting in in_all.get(worker, ())) - paid.get(worker, 0), 0), earned)
        found[worker] = Balance(earned, earned - owed, owed, min(sent.get(worker, 0), owed))
    return found


def erase_from_ledger(stored: StoredStudy, worker: str, study: Study | None = None, ledger: Path | None = None) -> None:
    """Remove a worker's id and answers from the study's ledger, if it has one. The amounts paid stay, with no name."""
    if not (path := ledger or ledger_of(stored, study)).exists():
        return
    with open_ledger(path) as book:
        waiting = book.latest("open")
        if waiting and any(line.worker == worker and line.bonus_cents for line in waiting.lines):
            remedy = "`Prolific.settle`" if waiting.transfer else "`crowdui.pay`: mark it paid, or discard it"
            raise CrowdUIError(f"{waiting} in {path} is open, and pays {worker!r}. First close it, with {remedy}.")
        book.erase(worker)
    vacuum(path)
