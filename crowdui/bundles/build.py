"""Write a study as the files that a platform takes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, protect_inputs
from crowdui.base.summary import Block, Summarised
from crowdui.bundles.arm_files import design_files, json_text, practice_examples
from crowdui.bundles.hits import hit_files
from crowdui.bundles.labelstudio import project_files
from crowdui.bundles.leftovers import write_bundle
from crowdui.bundles.media import FOLDER, Media, warn_of_giveaways
from crowdui.pages.render import hit_page
from crowdui.platforms import BUNDLES, of_platform
from crowdui.platforms.platform import BundleFormat
from crowdui.platforms.wages import warn_of_low_pay
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.sources import DesignSource, as_study
from crowdui.study.study import Study


@dataclass(frozen=True)
class Bundle(Summarised):
    """What `build` wrote. `files` leaves out the copies of local media."""

    folder: Path
    files: tuple[Path, ...]
    notes: tuple[str, ...]

    def _blocks(self) -> list[Block]:
        return ["\n".join(self.notes)]


def build(
    source: DesignSource,
    items: ItemSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    out: StrPath,
    platform: str = "mturk",
    media_url: str | None = None,
    templates: StrPath | None = None,
    encoding: str | None = None,
    task_column: str | None = None,
    label_column: str | None = None,
) -> Bundle:
    """Write a study as the files that a platform takes. Each of several arms gets a folder of its own.

    Args:
        source: A study or a design, or the file of either.
        items, gold: With a design: the items (a table or a folder of media), and the known labels of some.
        out: The folder to write to.
        platform: mturk, turkle or labelstudio.
        media_url, templates: In place of the study's settings of these names.
        encoding: As in `read_answers`.
        task_column, label_column: With a design: the columns of the items' ids and of the gold's labels.

    Returns:
        The files that were written, and what to do with them.

    >>> crowdui.build("design.json", "items.csv", gold="gold.csv", out="hit", platform="turkle").files[0].name
    'template.html'
    """
    form = of_platform(BUNDLES, platform, "bundle")
    study, out = as_study(source, items, gold, encoding, task_column, label_column), as_path(out)
    if media_url is not None:
        study = replace(study, media_url=media_url)
    if templates is not None:
        study = replace(study, templates=as_path(templates).resolve())
    if out.exists() and not out.is_dir():
        raise CrowdUIError(f"Cannot build in {out}: it is a file. Give a folder.")

    media = {out / arm if len(study.arms) > 1 else out: Media(study.media_url) for arm in study.arms}
    files: dict[Path, str] = {}
    notes: list[str] = []
    for arm, folder in zip(study.arms, media, strict=True):
        texts, advice = _arm_files(study, arm, form, media[folder])
        files |= {folder / name: text for name, text in texts.items()}
        notes += [f"Built for {platform} in {folder}", *(f"  {line}" for line in advice)]
    _protect(study, files, media)
    _warn(study, local_media=any(each.names for each in media.values()))
    if form.in_hits:
        warn_of_low_pay(study, platform)
    for folder, each in media.items():  # first, so that no page is left pointing at files that are missing
        each.copy_to(folder)
    write_bundle(out, files, study.sources)
    return Bundle(out, tuple(files), tuple(notes))


def _arm_files(study: Study, arm: str, form: BundleFormat, media: Media) -> tuple[dict[str, str], list[str]]:
    parts = (hit_files if form.in_hits else project_files)(study, arm, media)
    page, settings = parts.page(media.on_disk), form.settings(study)
    slots = [page.show(study.items[task], media.on_disk, swapped) for task, swapped in parts.first]
    examples = practice_examples(study, page, media.on_disk)
    files = parts.files | {
        "settings.json": json_text(settings),
        "preview.html": hit_page(page, slots, examples=examples, templates=study.templates),
        **design_files(page),
    }
    steps = ["Open preview.html to check the page."]
    if media.names:
        place = study.media_url or "a web server, and build again with `media_url`."
        steps.append(f"Upload the files in {FOLDER}/ to {place}")
    steps += [Template(step).substitute(settings) for step in form.steps]
    steps.append("Give the results to `crowdui.aggregate`" + (" and `crowdui.pay`." if study.gold else "."))
    return files, [*parts.facts, *(f"{number}. {step}" for number, step in enumerate(steps, 1))]


def _protect(study: Study, files: Iterable[Path], outs: Iterable[Path]) -> None:
    protect_inputs(files, study.sources)
    folders = [source for source in (*study.sources, study.templates) if source is not None and source.is_dir()]
    for place in (out / FOLDER for out in outs):
        for folder in folders:
            if place.resolve().is_relative_to(folder.resolve()):
                raise CrowdUIError(f"Building in {place.parent} would add files to {folder}. Choose another folder.")


def _warn(study: Study, *, local_media: bool) -> None:
    warn_of_giveaways(study)
    if not study.gold:
        warn("There is no gold, so the page promises no bonus, and nothing rewards care. Add gold of every label.")
    if study.models:
        warn("This bundle asks about every item. To ask only where the models are unsure, use `crowdui.next_batch`.")
    elif study.stop_at is not None or study.max_answers is not None:
        warn("stop_at and max_answers work only with `crowdui.serve`. Here every item gets answers_per_item answers.")
    if len(study.languages) > 1:
        warn(f"A bundle has one language, so this one is in {study.languages[0].code}. Build one for each language.")
    if local_media and study.media_url is None:
        warn(
            f"Some media are local files, which only the preview can show. Upload the bundle's {FOLDER} folder, and "
            "build again with its address as `media_url`, which a study can also set."
        )
