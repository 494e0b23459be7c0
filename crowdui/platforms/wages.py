"""Whether a study's base pay reaches the platforms' minimum wages."""

from typing import TYPE_CHECKING

from crowdui.base.errors import warn
from crowdui.base.money import format_money
from crowdui.platforms import FEES, PLATFORMS

if TYPE_CHECKING:
    from crowdui.study.study import Study


def wage_shortfall(study: "Study", platform: str | None = None) -> str | None:
    """What to tell the requester if base pay is under the platform's minimum. By default, under the highest one."""
    from crowdui.study.wage import pay_for

    minimums = {name: fees.min_wage.get(study.currency, 0.0) for name, fees in FEES.items()}
    name = platform if platform in minimums else max(minimums, key=minimums.__getitem__)
    if study.base_pay >= (least := pay_for(study.sitting_seconds, minimums[name])):
        return None
    pay, hourly, minimum = (
        format_money(cents, study.currency)
        for cents in (study.base_pay, int(study.base_pay * 3600 / study.sitting_seconds), 100 * minimums[name])
    )
    return (
        f"Base pay is {pay} for a predicted {study.sitting_seconds / 60:.1f} minutes, or {hourly} an hour. "
        f"{PLATFORMS[name].title}'s minimum is {minimum}, and bonuses do not count towards it. Raise base_pay to "
        f"{least} or more. If you have timed an item, set seconds_per_item."
    )


def warn_of_low_pay(study: "Study", platform: str | None = None) -> None:
    if shortfall := wage_shortfall(study, platform):
        warn(shortfall)
