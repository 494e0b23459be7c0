"""A module for each platform: its link, fees, bundle, bonus list and rules for ids."""

from collections.abc import Mapping
from typing import TypeVar

from crowdui.base.errors import CrowdUIError
from crowdui.platforms.connect import CONNECT
from crowdui.platforms.labelstudio import LABEL_STUDIO
from crowdui.platforms.mturk import MTURK
from crowdui.platforms.platform import BonusFormat, Fees, Platform
from crowdui.platforms.prolific import PROLIFIC
from crowdui.platforms.turkle import TURKLE

T = TypeVar("T")

PLATFORMS = {
    "prolific": PROLIFIC,
    "connect": CONNECT,
    "mturk": MTURK,
    "turkle": TURKLE,
    "labelstudio": LABEL_STUDIO,
    "plain": Platform("A plain list of bonuses", bonus_list=BonusFormat()),
    "none": Platform("No platform", fees=Fees(0.0, 0.0, {})),
}
LINKS = {name: one.link for name, one in PLATFORMS.items() if one.link}
FEES = {name: one.fees for name, one in PLATFORMS.items() if one.fees}
BUNDLES = {name: one.bundle for name, one in PLATFORMS.items() if one.bundle}
BONUS_LISTS = {name: one.bonus_list for name, one in PLATFORMS.items() if one.bonus_list}


def of_platform(parts: Mapping[str, T], platform: str, what: str) -> T:
    if (part := parts.get(str(platform).strip().lower())) is None:
        raise CrowdUIError(f"There is no {what} for the platform {platform!r}. Use one of {', '.join(parts)}.")
    return part
