"""design.json. Predictions are written for people to read, and worked out afresh on loading."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, read_bytes
from crowdui.base.money import check_currency
from crowdui.base.numbers import distribution
from crowdui.design import partition, questions
from crowdui.design.base_design import BaseDesign, Choice, D
from crowdui.design.checks import check_labels
from crowdui.design.forecast import forecast_of
from crowdui.design.mistake_costs import cost_matrix
from crowdui.design.names import MAX_TABLE_LABELS
from crowdui.design.recall import named_goals, recall_goals
from crowdui.design.worker_model import WorkerModel

FORMAT = 3
_Chance = Annotated[float, Field(gt=0, lt=1)]
_Table = tuple[tuple[Annotated[int, Field(ge=0, le=10**12)], ...], ...]


class _Fields(BaseModel, defer_build=True):
    """The fields that are read. Those typed `Any` take what `optimize` takes, and are checked as it checks them."""

    kind: str
    family: str
    labels: tuple[str, ...]
    prior: list[Any]
    question: str
    choices: tuple[Choice, ...] = ()
    rule: str = "table"
    bonus_cents: _Table = ()
    factor_weights: _Table = ()
    max_bonus: int
    thresholds: tuple[_Chance, ...] = ()
    shadow: tuple[float, ...] = ()
    noise: Any
    noise_range: tuple[_Chance, _Chance] | None = None
    samples: Any
    hard_items: Any = 0
    workers: int
    costs: Any = None
    recall: dict[str, Any] | None = None
    notes: tuple[str, ...] = ()
    currency: str | None = None
    pair: tuple[str, ...] = ()
    tag: str = ""
    bonus_if_right: Annotated[int, Field(ge=1, le=10**12)] | None = None


def _format(design: BaseDesign) -> int:
    """The oldest format that holds the design, so that older releases read whatever they can honour."""
    if design.currency or design.pair or design.tag or len(design.labels) > MAX_TABLE_LABELS:
        return 3
    return 2 if design.model.hard_items or design.recall else 1


def to_dict(design: BaseDesign) -> dict[str, Any]:
    data = {
        "format": _format(design),
        "fingerprint": design.fingerprint,
        "kind": design.kind,
        "family": design.family,
        "labels": design.labels,
        "prior": design.prior,
        "pair": design.pair,
        "tag": design.tag or None,
        "question": design.question,
        **_choices_and_pay(design),
        "max_bonus": design.max_bonus,
        "currency": design.currency,
        "thresholds": design.thresholds,
        "shadow": design.shadow,
        "noise": design.model.noise,
        "noise_range": design.noise_range,
        "samples": dict(design.model.samples),
        "hard_items": design.model.hard_items or None,
        "workers": design.workers,
        "costs": design.costs,
        "recall": named_goals(design.labels, design.recall) or None,
        **_predictions(design),
        "notes": design.notes,
    }
    return dict(json.loads(json.dumps({key: value for key, value in data.items() if value not in (None, (), [])})))


def _choices_and_pay(design: BaseDesign) -> dict[str, Any]:
    """With hundreds of labels, one number stands for the table, and choices that are just the labels are left out."""
    short = len(design.labels) > MAX_TABLE_LABELS and design.flat_bonus
    unworded = short and design.choices == questions.plain(design.labels).choices
    table = "bonus_cents" if design.rule == "table" else "factor_weights"
    return {
        "choices": [] if unworded else [asdict(choice) for choice in design.choices],
        "rule": design.rule,
        **({"bonus_if_right": design.flat_bonus} if short else {table: design.table}),
    }


def _predictions(design: BaseDesign) -> dict[str, float]:
    if len(design.labels) > MAX_TABLE_LABELS:  # they would hold up every save
        return {}
    own, plain = forecast_of(design).performance, forecast_of(design).plain
    return {"accuracy": own.accuracy, "accuracy_stderr": own.stderr, "plain_accuracy": plain.accuracy}


def to_json(design: BaseDesign) -> str:
    """Indented, with each list of numbers on one line."""
    text = json.dumps(to_dict(design), indent=2, ensure_ascii=False)
    return re.sub(r"\[\n([-+\d.e,\s]+)\]", lambda found: f"[{' '.join(found[1].split())}]", text) + "\n"


def from_dict(data: object, make: type[D]) -> D:
    if not isinstance(data, Mapping) or "format" not in data:
        raise CrowdUIError("It is not a crowdui design. Make one with `crowdui.optimize`.")
    if data["format"] not in range(1, FORMAT + 1):
        raise CrowdUIError(f"It has format {data['format']!r}, and this crowdui reads up to {FORMAT}. Upgrade crowdui.")
    try:
        fields = dict(_Fields.model_validate(data))
    except ValidationError as error:
        fault = error.errors()[0]
        raise CrowdUIError(
            f"The field {'.'.join(map(str, fault['loc']))} has the wrong shape ({fault['msg']}). Undo the edit, or "
            "make the design again."
        ) from None
    check_labels(fields["labels"])
    cents, weights = fields.pop("bonus_cents"), fields.pop("factor_weights")
    if right := fields.pop("bonus_if_right"):
        cents = partition.flat(len(fields["labels"]), right)
        fields["choices"] = fields["choices"] or questions.plain(fields["labels"]).choices
    return make(
        currency=currency if (currency := fields.pop("currency")) is None else check_currency(currency),
        prior=distribution(fields.pop("prior"), "the prior"),
        model=WorkerModel(fields.pop("noise"), fields.pop("samples"), fields.pop("hard_items")),
        recall=recall_goals(fields["labels"], fields.pop("recall")),
        table=weights if fields["rule"] == "multiplicative" else cents,
        costs=cost_matrix(fields["labels"], fields.pop("costs")),
        **fields,
    )


def load(path: StrPath, make: type[D]) -> D:
    content = read_bytes(path)
    try:
        return from_dict(json.loads(content), make)
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{"):
            raise CrowdUIError(f"{path} is not a design, such as the design.json of `crowdui.optimize`.") from None
        raise CrowdUIError(
            f"{path}, line {error.lineno}: this is not a design's JSON ({error.msg}). "
            "Mend the line, or make a design with `crowdui.optimize`."
        ) from None
    except RecursionError:
        raise CrowdUIError(f"{path} is nested too deeply to be a design. Check the path.") from None
    except UnicodeDecodeError:
        raise CrowdUIError(f"{path} is not a design in UTF-8 text. Save it as UTF-8, or check the path.") from None
    except CrowdUIError as error:
        raise CrowdUIError(f"{path}: {error}") from None
