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
            "Create a project with the title in settings.json. Under Labeling Setup, paste config.xml in as its code.",
            "Import tasks.json. The free edition then collects one answer a task, and only its API can change that. "
            "Run this with your own address, the project's number and a legacy token (see API Tokens Settings):\n"
            "curl -X PATCH http://localhost:8080/api/projects/NUMBER/ -H 'Authorization: Token TOKEN' "
            """-H 'Content-Type: application/json' -d '{"maximum_annotations": $maximum_annotations}'""",
            "Export the project as JSON when the work is done.",
        ),
    ),
)
