"""Write a notebook for the user's own design and files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from nbformat import v4, writes

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path, is_path, protect_inputs, relative_path, write_file
from crowdui.study.sources import as_design, as_study, is_study
from crowdui.study.study import Study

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
    study = as_study(source, items, gold) if has_items else None
    if study is None:
        as_design(source)

    def literal(path: StrPath) -> str:
        """A kernel starts in its notebook's folder."""
        return repr(relative_path(path, out.resolve().parent))

    start = ", ".join(literal(path) for path in (source, items) if path is not None)
    start += "" if gold is None else f", gold={literal(gold)}"
    exports = f"[{', '.join(map(literal, files))}]" if files else None
    steps = _steps(start, study, exports, out.stem)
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


def _steps(start: str, study: Study | None, exports: str | None, stem: str) -> Iterator[Step]:
    """No cell depends on what the design is now, since the designer may change it."""
    subject, has_arms = "study" if study else "design", bool(study and len(study.arms) > 1)
    yield (
        "# A pilot study\n\nRun the cells in order. Each widget leaves its result on an attribute, for the next cell.",
        "%load_ext crowdui\nimport crowdui" + (f"\n\nstudy = crowdui.Study.load({start})\nstudy" if has_arms else ""),
    )
    if not has_arms:
        yield (
            "## Design\n\nMove a control to see what another prior, crowd or limit would give. The cells below use "
            "what is on show here, so run them again after a change. This cell starts from your files: to keep a "
            f"change, click **Save {'study' if study and study.path else 'design'}**.",
            f"designer = crowdui.designer({start})\ndesigner",
        )
        yield "", f"{subject} = designer.{subject}"
    yield (
        "## A dry run\n\nThese workers are **simulated**. This is what the model predicts of a pilot.",
        f"for question in {'study.parts.values()' if study else '[design]'}:\n"
        "    simulated, truth = crowdui.simulate_pilot(question)\n"
        "    display(crowdui.report(simulated, question, truth=truth))",
    )
    if study:
        yield from _collecting(stem)
    answers = exports or ("database" if study else None)
    yield (
        "## Labels\n\nReview the least certain items, correct them, and export. You can also upload a platform's file.",
        f"review = crowdui.results({answers + ', ' if answers else 'design='}{subject})\nreview",
    )
    yield (
        "## Report\n\nThis is about the answers that the widget above shows. Run it again when those change.",
        f"if review.result is not None:\n    display(review.report(out={stem + '-report.html'!r}))",
    )


def _collecting(stem: str) -> Iterator[Step]:
    yield (
        "## Answer it yourself\n\nClick the card, then use the keys. Each answer is saved at once, and this cell "
        "carries on where you left off. Answers to different questions cannot be mixed, so the database is named "
        "after the design. If you change the pay, the gold or the items once it has answers, give it another name.",
        "designs = [design.fingerprint for part in study.parts.values() for design in part.arms.values()]\n"
        f'database = "-".join([{stem!r}, *(code[:6] for code in designs), study.currency.lower()]) + ".db"\n'
        "annotator = crowdui.annotate(study, db=database)\nannotator",
    )
    yield (
        "## Ask others\n\nClick **Start** to host the same study, and hand out its links.",
        "hosted = crowdui.live(study, db=database, start=False)\nhosted",
    )
