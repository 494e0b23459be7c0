"""Where a study's items fall in its HITs, with no files built."""

from crowdui.bundles.layout import lay_out_hits, secret_of
from crowdui.bundles.media import Media


def deal_hits(study, arm):
    return [hit.tasks for hit in lay_out_hits(study, arm, secret_of(study, Media(None)))]
