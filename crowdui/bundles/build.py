"""Write a study as the files that a platform takes."""

import shlex
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, protect_inputs, write_files
from crowdui.bundles.arm_files import bonus_schedule, preview
from crowdui.bundles.hits import mturk, turkle
from crowdui.bundles.labelstudio import labelstudio
from crowdui.bundles.media import FOLDER, Media, warn_of_giveaways
from crowdui.design.design_file import to_json
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.study import DesignSource, Study, as_study

PLATFORMS = {"mturk": mturk, "turkle": turkle, "labelstudio": labelstudio}


@dataclass(frozen=True)
class Bundle:
    """What `build` wrote. `files` leaves out the copies of local media."""

    folder: Path
    files: tuple[Path, ...]
    notes: tuple[str, ...]

    def summary(self) -> str:
        """What the bundle holds and costs, and what to do with it."""
        return "\n".join(self.notes)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.summary())}</pre>"


def build(
    source: Study | DesignSource,
    items: ItemSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    out: StrPath,
    platform: str = "mturk",
    media_url: str | None = None,
    templates: StrPath | None = None,
) -> Bundle:
    """Write a study, or a design with its items, to the folder `out` for mturk, turkle or labelstudio.

    Each of several arms gets a folder of its own. `media_url` and `templates` overrule the study's.
    """
    if platform not in PLATFORMS:
        raise CrowdUIError(f"There is no platform {platform!r}. Use one of {', '.join(PLATFORMS)}.")
    study, out = as_study(source, items, gold), Path(out)
    if media_url is not None:
        study = replace(study, media_url=media_url)
    if templates is not None:
        study = replace(study, templates=Path(templates).resolve())
    if out.exists() and not out.is_dir():
        raise CrowdUIError(f"Cannot build in {out}: it is a file. Give a folder.")

    media = {out / arm if len(study.arms) > 1 else out: Media(study.media_url) for arm in study.arms}
    files: dict[Path, str] = {}
    notes: list[str] = []
    for arm, folder in zip(study.arms, media, strict=True):
        texts, told = _arm_files(study, arm, platform, media[folder])
        files |= {folder / name: text for name, text in texts.items()}
        notes += [f"Built for {platform} in {folder}", *(f"  {line}" for line in told)]
    _protect(study, files)
    _warn(study, local_media=any(each.names for each in media.values()))
    for folder, each in media.items():  # first, so that no page is left pointing at files that are missing
        each.copy_to(folder)
    write_files(files)
    return Bundle(out, tuple(files), tuple(notes))


def _arm_files(study: Study, arm: str, platform: str, media: Media) -> tuple[dict[str, str], list[str]]:
    parts = PLATFORMS[platform](study, arm, media)
    files = parts.files | {
        "preview.html": preview(study, parts, media),
        "bonus_schedule.csv": bonus_schedule(parts.page),
        "design.json": to_json(parts.page.design),
    }
    steps = ["Open preview.html to check the page."]
    if media.names:
        place = study.media_url or "a web server, and build again with --media-url."
        steps.append(f"Upload the files in {FOLDER}/ to {place}")
    # With the design alone, pay would not know the study's currency or how much gold it promised to score.
    pay = f"crowdui pay --study {shlex.quote(str(study.path))}" if study.path else "crowdui pay"
    steps += [*parts.steps, "Give the results to `crowdui aggregate`" + (f" and `{pay}`." if study.gold else ".")]
    return files, [*parts.facts, *(f"{number}. {step}" for number, step in enumerate(steps, 1))]


def _protect(study: Study, files: dict[Path, str]) -> None:
    protect_inputs(files, study.sources)
    folders = [source for source in (*study.sources, study.templates) if source is not None and source.is_dir()]
    for place in {path.parent / FOLDER for path in files}:
        for folder in folders:
            if place.resolve().is_relative_to(folder.resolve()):
                raise CrowdUIError(f"Building in {place.parent} would add files to {folder}. Choose another folder.")


def _warn(study: Study, *, local_media: bool) -> None:
    warn_of_giveaways(study)
    if not study.gold:
        warn("There is no gold, so the page promises no bonus, and nothing rewards care. Add gold of every label.")
    if study.stop_at is not None or study.max_answers is not None:
        warn("stop_at and max_answers work only with `crowdui serve`. Here every item gets answers_per_item answers.")
    if local_media and study.media_url is None:
        warn(
            f"Some items are local files, which only the preview can show. Upload the bundle's {FOLDER} folder, and "
            "build again with its address as --media-url (media_url in the study)."
        )
