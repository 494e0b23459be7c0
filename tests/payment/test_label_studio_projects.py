import json

import pandas as pd
import pytest

import crowdui


def full(tasks):
    result = [{"from_name": "choice", "type": "choices", "value": {"choices": ["over-80"]}}]
    return [task | {"id": n, "annotations": [{"completed_by": 1, "result": result}]} for n, task in enumerate(tasks)]


def flat(tasks):
    return [t["data"] | {"id": n, "choice": "over-80", "annotator": 1, "annotation_id": n} for n, t in enumerate(tasks)]


@pytest.mark.parametrize("export", [full, flat])
def test_gold_met_again_in_a_second_project_is_paid_again(tmp_path, export):
    design = crowdui.optimize({"carpet": 0.8, "granite": 0.2}, noise=0.5, thresholds=0.8, max_bonus=8)
    gold = {"g0": "granite", **{f"g{n}": "carpet" for n in range(1, 5)}}
    files, options = [], {"gold": gold, "ledger": tmp_path / "bonuses.ledger"}
    for batch in "ab":
        tasks = [*gold, *(f"{batch}{n}" for n in range(20))]
        items = pd.DataFrame({"task": tasks, "text": tasks})
        crowdui.build(design, items, gold=gold, out=tmp_path / batch, platform="labelstudio")
        files.append(tmp_path / f"{batch}.json")
        files[-1].write_text(json.dumps(export(json.loads((tmp_path / batch / "tasks.json").read_text()))))
        assert crowdui.pay(files[-1], design, out=tmp_path / "list.csv", **options).total_cents == 4 * 2
        crowdui.pay(files[-1], design, mark_paid=True, **options)
    assert crowdui.pay(files, design, **options).total_cents == 0
