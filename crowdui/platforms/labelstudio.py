"""Label Studio. A project's title has from 3 to 50 characters."""

from crowdui.platforms.platform import BundleFormat, Platform

LABEL_STUDIO = Platform(
    "Label Studio",
    bundle=BundleFormat(
        in_hits=False,
        settings=lambda study: {
            "title": study.title_in(study.languages[0])[:50].ljust(3, "."),
            "maximum_annotations": study.answers_per_item,
        },
        steps=(
            "Create a project with the values in settings.json. Under Labeling Setup, paste config.xml in as its code.",
            "Import tasks.json, and export the project as JSON when the work is done.",
        ),
    ),
)
