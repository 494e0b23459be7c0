"""Turkle, which takes Mechanical Turk's templates."""

import math

from crowdui.platforms.platform import BundleFormat, Platform

TURKLE = Platform(
    "Turkle",
    bundle=BundleFormat(
        in_hits=True,
        settings=lambda study: {
            "name": study.title_in(study.languages[0])[:256],
            "assignments_per_task": study.answers_per_item,
            "allotted_assignment_time": math.ceil(study.hold_minutes / 60),
            "login_required": True,  # anonymous answers name no worker to pay
        },
        steps=(
            "On Turkle's admin site, add a project with template.html.",
            "Add a batch to it with input.csv and the values in settings.json, and download its results at the end.",
        ),
    ),
)
