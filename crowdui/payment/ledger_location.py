"""Where a study's ledger is. A database notes the last list that paid its workers, so that a lost ledger is noticed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from crowdui.answers.collected import Collected
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, paths_in
from crowdui.payment.ledger import LEDGER_NAME, Ledger, open_ledger
from crowdui.payment.work import designs_of
from crowdui.store.notes import LEDGER, read_note, write_note
from crowdui.store.snapshot import StoredStudy
from crowdui.study.study import Study

_FOLDERS_ABOVE = 2


def _in_bundle(path: Path) -> bool:
    """A built bundle holds a copy of the design. It may be deleted or published, so it is no home for a ledger."""
    return (path.parent / "bonus_schedule.csv").exists()


def find_ledger(inputs: Collected, given: StrPath | None) -> Path:
    if given is None:
        return _find(inputs.study, inputs.stores, inputs.files, paths_in(inputs.sources), designs_of(inputs))
    for database, note in _notes(inputs.stores).items():
        if not _shows(as_path(given), note):
            paid = _paid_from(database, note)
            warn(f"{paid}, and {given} does not show that payment. So these bonuses may be paid already.")
    return as_path(given)


def ledger_of(stored: StoredStudy, study: Study | None) -> Path:
    """The same for a database by itself, or with its study."""
    designs = [design.fingerprint for part in stored.parts.values() for design in part.arms.values()]
    return _find(study, [stored], study.sources if study else (), [], designs)


def note_payment(ledger: Path, stores: Iterable[StoredStudy]) -> None:
    """Call it once a list is paid. The ledger is the record, so a database that cannot be written to goes without."""
    with open_ledger(ledger, write=False) as book:
        if (last := book.latest("paid")) is None:
            return
        paid = [store for store in stores if _has_sittings_of(book, [store])]
    note = {"path": str(ledger.resolve()), "list": last.number, "written": last.written}
    for store in paid:
        with suppress(CrowdUIError):
            write_note(store.path, LEDGER, note)


def _notes(stores: Iterable[StoredStudy]) -> dict[Path, dict[str, Any]]:
    """For each database that has been paid from, the note of its last payment."""
    return {store.path: note for store in stores if (note := read_note(store.path, LEDGER))}


def _shows(ledger: Path, note: Mapping[str, Any]) -> bool:
    with open_ledger(ledger, write=False) as book:
        return book.has_paid(note["list"], note["written"])


def _paid_from(database: Path, note: Mapping[str, Any]) -> str:
    return f"The bonuses of {database} were last paid by list {note['list']} of {note['path']}"


def _checked(found: Path, stores: Sequence[StoredStudy]) -> Path:
    """The ledger that was found, or else the one that a database was paid from. It must show each one's payments."""
    notes = _notes(stores)
    for path in [found, *(Path(note["path"]) for note in notes.values())]:
        if all(_shows(path, note) for note in notes.values()):
            return path
    paid = next(_paid_from(database, note) for database, note in notes.items() if not _shows(found, note))
    raise CrowdUIError(
        f"{paid}, and no ledger here shows that payment. They could be paid twice. Put that ledger at "
        f"{found}, or name it or its latest backup with `ledger`. If it is lost, name a new one: all is then due again."
    )


def _find(
    study: Study | None,
    stores: Sequence[StoredStudy],
    others: Iterable[Path],
    answers: list[Path],
    designs: Collection[str],
) -> Path:
    """The ledger beside any file of the study, so that every way of calling finds the same one; else a new one.

    One that knows these designs also counts if it is beside the answers, in the working folder, or one folder below
    the study, where a database that these answers were exported from may be kept.

    A database must find its ledger again from any folder. So the folders above it are searched for one that has its
    sittings, and a working folder that is not among them counts only on that same condition.
    """
    given = [*(store.path for store in stores), *others]
    files = [*paths_in(study.path), *given] if study else sorted(given, key=_in_bundle)
    near = _ledgers_in(path.parent for path in files) or _ledgers_in([Path()])
    found = [path for path in near if path.exists()]
    above = [folder for store in stores for folder in store.path.resolve().parents[1 : 1 + _FOLDERS_ABOVE]]
    folders = [path.parent for path in answers] + [Path()] * (not stores or Path.cwd().resolve() in above)
    if not found and files and not stores:
        folders += sorted(below.parent for path in near for below in path.parent.glob(f"*/{LEDGER_NAME}"))
    design_will_do = {folder.resolve() for folder in folders}
    for path in _ledgers_in([*above, Path(), *folders]):
        if path.exists() and not any(map(path.samefile, found)):
            with open_ledger(path, write=False) as ledger:
                if ledger.fingerprints().intersection(designs) and (
                    path.parent.resolve() in design_will_do or _has_sittings_of(ledger, stores)
                ):
                    found.append(path)
    if len(found) > 1:
        raise CrowdUIError(f"Both {found[0]} and {found[1]} could be this study's ledger. Choose one with `ledger`.")
    return _checked((found or near)[0], stores)


def _has_sittings_of(ledger: Ledger, stores: Sequence[StoredStudy]) -> bool:
    """An answer that does not show which sitting it is from could be from any of its worker's."""
    lists = filter(None, map(ledger.latest, ("paid", "open")))
    known = {(answer.worker, answer.assignment if answer.ours else "") for one in lists for answer in one.answers}
    return any(
        (worker, assignment) in known or (worker, "") in known
        for store in stores
        for worker, assignment in zip(store.answers["worker"], store.answers["assignment"], strict=True)
    )


def _ledgers_in(folders: Iterable[Path]) -> list[Path]:
    return list({folder.resolve(): folder / LEDGER_NAME for folder in folders}.values())
