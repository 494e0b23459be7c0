"""Host a study, in the background of a script or a notebook."""

import ipaddress
import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, paths_in, protect_inputs
from crowdui.base.money import format_money
from crowdui.base.text import counted, listing
from crowdui.bundles.media import warn_of_giveaways
from crowdui.pages.markdown import guideline_pictures
from crowdui.platforms.wages import warn_of_low_pay
from crowdui.server.app import Site
from crowdui.server.links import COLLEAGUE, Links, colleague_names, public_base
from crowdui.server.listening import allow_open_files, listen, own_url
from crowdui.server.rounds import Rounds
from crowdui.server.server import Server, running
from crowdui.server.steps import Codes
from crowdui.stopping.rule import Rule
from crowdui.stopping.told import for_unsure_items
from crowdui.stopping.triage import Foreseen
from crowdui.store.blocks import set_block_list
from crowdui.store.database import reading
from crowdui.store.earlier import save_earlier_rounds
from crowdui.store.holds import COMPLETED
from crowdui.store.restart_checks import check_fit
from crowdui.store.store import NOTEBOOK, Store
from crowdui.store.terms import stored_setting
from crowdui.study.cost import Cost
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.sources import DesignSource, as_study
from crowdui.study.study import Study


def serve(
    study: DesignSource,
    items: ItemSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    db: StrPath = "study.db",
    host: str = "127.0.0.1",
    port: int = 8000,
    colleagues: str | Iterable[str] = (),
    public_url: str | None = None,
    after: StrPath | Sequence[StrPath] | None = None,
    encoding: str | None = None,
    task_column: str | None = None,
    label_column: str | None = None,
) -> Server:
    """Start hosting a study, and return at once. Serving the same `db` again from the same Python restarts it.

    Args:
        study: A study or a design, or the file of either.
        items, gold, encoding, task_column, label_column: As in `build`.
        db: The database that keeps the answers.
        host, port: Where to listen. Port 0 picks a free one.
        colleagues: Names of people who each get a personal link.
        public_url: The address that workers use, if a proxy stands in front.
        after: The database of an earlier round, or several, whose workers are remembered. A restart keeps them.

    Returns:
        The running server, with its links.

    >>> with crowdui.serve("study.toml", port=0, colleagues=["ann"]) as server:
    ...     list(server.colleague_urls)
    ['ann']
    """
    study = as_study(study, items, gold, encoding, task_column, label_column)
    names, base, path = colleague_names(colleagues), public_base(public_url), as_path(db).resolve()
    protect_inputs([db], study.sources)
    _advise(study)
    foreseen = None
    if study.models:
        study, foreseen = for_unsure_items(study, study.models, Rule.of(study), study.max_answers)
    rounds = Rounds.before(path, None if after is None else paths_in(after))
    _stop_earlier(path, study)
    allow_open_files()
    with ExitStack() as resources:
        listener = resources.enter_context(listen(host, port))
        store = resources.enter_context(Store(db, study, serving=True))
        _check_names(store, names)
        links = Links(store.secret, base or own_url(host, listener), names)
        with store.transaction():
            set_block_list(store.db, study.blocked | rounds.blocked)
            save_earlier_rounds(store.db, path, (one.path for one in rounds.stores))
            _warn_of_new_code(store, links)
        if store.study.base_pay or not names:  # colleagues may well work for nothing
            warn_of_low_pay(store.study)
        site = Site(store, links, rounds)
        if spammers := sorted(site.reputation.adding_nothing - rounds.blocked):
            warn(
                f"The earlier answers of {counted(len(spammers), 'worker')} add nothing, so they get no sitting: "
                f"{listing(spammers)}."
            )
        store.never_wait()
        resources.enter_context(site.monitor.running())
        if site.refitter:
            resources.enter_context(site.refitter.running(site.flow.sittings.demand))
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback and not links.base.startswith("https:"):
            warn("Other machines can reach this server over plain HTTP. Put it behind HTTPS before you recruit.")
        return Server(site, listener, path, resources.pop_all(), _offer(study, foreseen))


def _stop_earlier(path: Path, study: Study) -> None:
    """A study that will be refused must not take down the one that is live."""
    if (earlier := running(path)) is None:
        return
    if path.exists():
        with reading(path) as db:
            check_fit(db, study, path, served=False)
    earlier.stop()


def _advise(study: Study) -> None:
    warn_of_giveaways(study)
    guideline_pictures(study.guidelines)  # a missing one is refused before a running server is stopped
    if not study.gold_per_worker:
        warn("There is no gold, so workers are offered no bonus and get no check on it. Add gold to pay one.")
    if study.max_answers is not None and study.max_answers <= study.gold_per_worker:
        raise CrowdUIError(
            f"max_answers ({study.max_answers}) leaves no room after one worker's {study.gold_per_worker} gold "
            "item(s), which count towards it. Raise it."
        )


def _warn_of_new_code(store: Store, links: Links) -> None:
    before, now = stored_setting(store.db, "status"), Codes(store.study, links).by_ending[COMPLETED]
    if before and before["codes"][COMPLETED] != now and store.db.value("SELECT 1 FROM workers"):
        warn(
            f"The completion code was {before['codes'][COMPLETED]}, and is now {now}. If the platform still expects "
            "the old one, restart with it as `completion_code`."
        )


def _offer(study: Study, foreseen: Foreseen | None) -> list[tuple[str, str]]:
    """What to offer on the platform, and what that comes to."""
    sittings = study.sittings(fixed=False)
    most = format_money(sum(Cost.of(study, arm, sittings).worst for arm in study.arms), study.currency)
    return [
        ("Base pay for a sitting", format_money(study.base_pay, study.currency)),
        (f"Cost of {counted(sittings * len(study.arms), 'sitting')}", f"at most {most}, before the platform's fee"),
        ("Places to offer", _places(study, foreseen)),
    ]


def _places(study: Study, foreseen: Foreseen | None) -> str:
    places = study.sittings(fixed=False) * len(study.arms)
    if foreseen:
        needed = math.ceil(foreseen.answers / (study.items_per_worker - study.gold_per_worker)) * len(study.arms)
        return (
            f"about {min(needed, places):,}, for the {foreseen.asked:,.0f} or so items that the models send to people"
        )
    return f"{places:,}" + (" at most: settled items need no more" if study.stop_at else "")


def _check_names(store: Store, names: list[str]) -> None:
    for name in names:
        if (found := store.find(name)) and found.source not in (COLLEAGUE, NOTEBOOK):
            raise CrowdUIError(f"A worker from a platform already has the id {name!r}. Give your colleague another.")
