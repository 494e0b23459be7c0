"""Where a study's ledger is."""

from collections.abc import Iterable
from pathlib import Path

from crowdui.answers.collected import Collected
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import paths_in
from crowdui.payment.ledger import LEDGER_NAME, open_ledger
from crowdui.payment.scoring import by_fingerprint


def _in_bundle(path: Path) -> bool:
    """A built bundle holds a copy of the design. It may be deleted or published, so it is no home for a ledger."""
    return (path.parent / "bonus_schedule.csv").exists()


def find_ledger(inputs: Collected) -> Path:
    """The ledger beside any file of the study, so that every way of calling finds the same one; else a new one.

    One that knows these designs also counts if it is beside the answers, in the working folder, or one folder below
    the study, where a database that these answers were exported from may be kept.
    """
    stores, answers = [store.path for store in inputs.stores], paths_in(inputs.sources)
    if inputs.study:
        files = [*paths_in(inputs.study.path), *stores, *inputs.files]
    else:
        files = sorted([*stores, *inputs.files], key=_in_bundle)
    near = _ledgers_in(path.parent for path in files) or _ledgers_in([Path()])
    found = [path for path in near if path.exists()]
    folders = [Path(), *(path.parent for path in answers)]
    if not found and files and not stores:
        folders += sorted(below.parent for path in near for below in path.parent.glob(f"*/{LEDGER_NAME}"))
    for path in _ledgers_in(folders):
        if path.exists() and not any(map(path.samefile, found)):
            with open_ledger(path) as ledger:
                if ledger.fingerprints() & by_fingerprint(inputs.arms).keys():
                    found.append(path)
    if len(found) > 1:
        raise CrowdUIError(f"Both {found[0]} and {found[1]} could be this study's ledger. Choose one with `ledger`.")
    return (found or near)[0]


def _ledgers_in(folders: Iterable[Path]) -> list[Path]:
    return list({folder.resolve(): folder / LEDGER_NAME for folder in folders}.values())
