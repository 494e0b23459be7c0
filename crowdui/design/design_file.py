"""design.json. Predictions are written for people to read, and worked out afresh on loading."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, read_bytes
from crowdui.design.checks import MAX_BONUS, MAX_CHOICES, MAX_WORKERS, check_labels
from crowdui.design.design import Choice, Design
from crowdui.design.mistake_costs import cost_matrix
from crowdui.design.numbers import chance, distribution, number, whole
from crowdui.design.worker_model import WorkerModel

FORMAT = 1


def to_dict(design: Design) -> dict[str, Any]:
    data = {
        "format": FORMAT,
        "fingerprint": design.fingerprint,
        "kind": design.kind,
        "family": design.family,
        "labels": design.labels,
        "prior": design.prior,
        "question": design.question,
        "choices": [asdict(choice) for choice in design.choices],
        "rule": design.rule,
        "bonus_cents" if design.rule == "table" else "factor_weights": design.table,
        "max_bonus": design.max_bonus,
        "thresholds": design.thresholds,
        "shadow": design.shadow,
        "noise": design.model.noise,
        "noise_range": design.noise_range,
        "samples": dict(design.model.samples),
        "workers": design.workers,
        "costs": design.costs,
        "accuracy": design.accuracy,
        "accuracy_stderr": design.forecast.performance.stderr,
        "plain_accuracy": design.plain_accuracy,
        "notes": design.notes,
    }
    return dict(json.loads(json.dumps({key: value for key, value in data.items() if value not in (None, (), [])})))


def to_json(design: Design) -> str:
    """Indented, with each list of numbers on one line."""
    text = json.dumps(to_dict(design), indent=2, ensure_ascii=False)
    return re.sub(r"\[\n([-+\d.e,\s]+)\]", lambda found: f"[{' '.join(found[1].split())}]", text) + "\n"


def from_dict(data: Any) -> Design:
    if not isinstance(data, Mapping) or "format" not in data:
        raise CrowdUIError("It is not a crowdui design. Make one with `crowdui design`.")
    if data["format"] != FORMAT:
        raise CrowdUIError(f"It has format {data['format']!r}, and this crowdui reads {FORMAT}. Upgrade crowdui.")
    try:
        return _read(data)
    except CrowdUIError:
        raise
    except KeyError as error:
        raise CrowdUIError(f"It has no {error}. Restore that, or make the design again.") from None
    except (TypeError, ValueError, AttributeError) as error:
        raise CrowdUIError(f"A field has the wrong shape ({error}). Undo the edit, or make the design again.") from None


def _read(data: Mapping[str, Any]) -> Design:
    rule = data.get("rule", "table")
    labels = tuple(data["labels"])
    check_labels(labels)
    rows = () if data["kind"] == "slider" else data["factor_weights" if rule == "multiplicative" else "bonus_cents"]
    noise_range = None
    if data.get("noise_range"):
        low, high = (chance(noise, "The noise") for noise in data["noise_range"])
        noise_range = (low, high)
    return Design(
        labels=labels,
        prior=distribution(data["prior"], "the prior"),
        model=WorkerModel(data["noise"], data["samples"]),
        workers=whole(data["workers"], "The number of workers", 1, MAX_WORKERS),
        kind=data["kind"],
        family=str(data["family"]),
        question=data["question"],
        choices=tuple(
            Choice(one["id"], one["text"], one.get("label"), whole(one.get("rank", 0), "A rank", 0, MAX_CHOICES))
            for one in data.get("choices", ())
        ),
        table=tuple(tuple(whole(entry, "Each bonus", 0, 10**12) for entry in row) for row in rows),
        rule=rule,
        max_bonus=whole(data["max_bonus"], "The bonus limit, in cents,", 1, MAX_BONUS),
        costs=cost_matrix(labels, data.get("costs")),
        thresholds=tuple(chance(value, "A threshold") for value in data.get("thresholds", ())),
        shadow=tuple(number(mark, "A shadow mark") for mark in data.get("shadow", ())),
        noise_range=noise_range,
        notes=tuple(map(str, data.get("notes", ()))),
    )


def load(path: StrPath) -> Design:
    content = read_bytes(path)
    try:
        return from_dict(json.loads(content))
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{"):
            remedy = "Give a study with --study" if str(path).endswith(".toml") else "Make one with `crowdui design`"
            raise CrowdUIError(f"{path} is not a design, which is a JSON file such as design.json. {remedy}.") from None
        raise CrowdUIError(
            f"{path}, line {error.lineno}: this is not a design's JSON ({error.msg}). "
            "Mend the line, or make a design with `crowdui design`."
        ) from None
    except UnicodeDecodeError:
        raise CrowdUIError(f"{path} is not a design in UTF-8 text. Save it as UTF-8, or check the path.") from None
    except CrowdUIError as error:
        raise CrowdUIError(f"{path}: {error}") from None
