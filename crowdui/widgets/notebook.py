"""Write a notebook for the user's own design and files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from nbformat import v4, writes

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path, is_path, protect_inputs, relative_path, write_file
from crowdui.design.design import Design
from crowdui.study.sources import as_design, as_study, is_study

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
Step = tuple[str, str]  # Markdown, and the code under it. The user's own text goes only into code, as a literal.


def write_notebook(
    source: StrPath,
    items: StrPath | None = None,
    *,
    gold: StrPath | None = None,
    answers: StrPath | Iterable[StrPath] = (),
    out: StrPath = "pilot.ipynb",
    force: bool = False,
) -> Path:
    """Write a notebook that designs, annotates, reviews and reports.

    Args:
        source: A study.toml, or a design.json.
        items, gold: With a design: the files of its items and its known labels.
        answers: Exports or a database to review, in place of the annotator's.
        out, force: The notebook to write, and whether to replace one that exists.

    Returns:
        The notebook's path.

    >>> crowdui.write_notebook("study.toml").name
    'pilot.ipynb'
    """
    out, files = as_path(out), [answers] if isinstance(answers, str | os.PathLike) else list(answers)
    if not all(is_path(one) for one in (source, items, gold, *files) if one is not None):
        raise CrowdUIError(
            "A notebook reads its design, items and answers from files. Save them, and give their paths."
        )
    if out.suffix.lower() != ".ipynb":
        raise CrowdUIError(f"A notebook's name must end in .ipynb, and {out} does not. Try pilot.ipynb.")
    if out.exists() and not force:
        raise CrowdUIError(f"{out} already exists. Choose another name with `out`, or replace it with `force=True`.")
    if missing := [file for file in files if not as_path(file).exists()]:
        raise CrowdUIError(f"There are no answers at {missing[0]}. Check the path.")
    protect_inputs([out], [source, items, gold, *files])
    has_items = is_study(source) or items is not None or gold is not None
    designs = list(as_study(source, items, gold).arms.values()) if has_items else [as_design(source)]

    def literal(path: StrPath) -> str:
        """A kernel starts in its notebook's folder."""
        return repr(relative_path(path, out.resolve().parent))

    if is_study(source):
        load = f"study = crowdui.Study.load({literal(source)})"
    elif items is not None:
        known = "" if gold is None else f", gold={literal(gold)}"
        load = f"study = crowdui.Study.create({literal(source)}, {literal(items)}{known})"
    else:
        load = f"design = crowdui.Design.load({literal(source)})"
    exports = f"[{', '.join(map(literal, files))}]" if files else None
    steps = _steps(load, designs, has_items=has_items, exports=exports, stem=out.stem)
    return write_file(out, _notebook_text(steps))


def _notebook_text(steps: Iterable[Step]) -> str:
    """Cells get numbered ids, so that the same steps always give the same file."""
    cells: list[Any] = []
    for words, code in steps:
        cells += [v4.new_markdown_cell(words)] if words else []
        cells.append(v4.new_code_cell(code))
    for number, cell in enumerate(cells, 1):
        cell["id"] = f"cell-{number}"
    return str(writes(v4.new_notebook(cells=cells, metadata={"kernelspec": _KERNEL}))) + "\n"


def _steps(load: str, designs: list[Design], *, has_items: bool, exports: str | None, stem: str) -> Iterator[Step]:
    subject = "study" if has_items else "design"
    yield (
        "# A pilot study\n\nRun the cells in order. Each widget leaves its result on an attribute, for the next cell.",
        f"%load_ext crowdui\nimport crowdui\n\n{load}\n{subject}",
    )
    if len(designs) == 1:
        yield (
            "## Design\n\nMove a control to see what another prior, crowd or limit would give. To use that below, "
            "save it over your design's file, and run the notebook again.",
            f"designer = crowdui.designer({subject})\ndesigner",
        )
    yield _dry_run(designs, subject)
    if has_items:
        yield (
            "## Answer it yourself\n\nClick the card, then use the keys. Each answer is saved at once, and this cell "
            'carries on where you left off. A colleague adds `worker="their name"`. A new design needs a new database.',
            f"database = {stem + '-answers.db'!r}\nannotator = crowdui.annotate(study, db=database)\nannotator",
        )
    answers = exports or ("database" if has_items else None)
    yield (
        "## Labels\n\nReview the least certain items, correct them, and export. You can also upload a platform's file.",
        f"answers = {answers}\n" * bool(answers)
        + f"review = crowdui.results({'answers, ' if answers else 'design='}{subject})\nreview",
    )
    if answers:
        yield (
            "## Report\n\nOnce there are answers, run the cell above again, and then this one.",
            "if review.result is not None:\n"
            f"    display(crowdui.report(answers, {subject}, out={stem + '-report.html'!r}))",
        )


def _dry_run(designs: list[Design], subject: str) -> Step:
    if len(designs) == 1 and designs[0].family not in ("plain", "rating"):
        arms, beside = f"crowdui.match_bonuses({subject})", " beside the plain question, with the bonuses matched"
    else:
        arms, beside = "study.arms" if subject == "study" else '{"main": design}', ""
    return (
        f"## A dry run\n\nThese workers are **simulated**. This is what the model predicts of a pilot{beside}.",
        f"arms = {arms}\nsimulated, truth = crowdui.simulate_pilot(arms)\ncrowdui.report(simulated, arms, truth=truth)",
    )
