"""Make the files that platforms export."""

import csv
import html
import io
import json
from pathlib import Path


def quoted(header, rows):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([header, *rows])
    return text.getvalue()


def batch_results(path, assignments):
    """MTurk's results for (worker, assignment, inputs, answers), each with perhaps a status after it."""
    rows = [
        {"HITId": f"H{number}", "AssignmentId": assignment, "WorkerId": worker, "WorkTimeInSeconds": 30}
        | {"AssignmentStatus": status[0] if status else "Submitted"}
        | {f"Input.{name}": value for name, value in inputs.items()}
        | {f"Answer.{name}": value for name, value in answers.items()}
        for number, (worker, assignment, inputs, answers, *status) in enumerate(assignments, 1)
    ]
    header = list(dict.fromkeys(name for row in rows for name in row))
    text = quoted([*header, "Approve", "Reject"], [[row.get(name, "") for name in header] for row in rows])
    Path(path).write_bytes(text.encode())
    return path


def hit(design, worker, assignment, answers, *status):
    """One assignment on a page that crowdui built, from {task: answer}."""
    inputs = {f"task_{slot}": task for slot, task in enumerate(answers, 1)} | {"design": design.fingerprint}
    return worker, assignment, inputs, {f"answer_{n}": a for n, a in enumerate(answers.values(), 1)}, *status


def slots_of(row):
    """{slot: task} for a row of a bundle's input.csv."""
    return {int(name[5:]): html.unescape(cell) for name, cell in row.items() if name.startswith("task_") and cell}


def hit_results(path, rows, workers, answer):
    """The results if each worker does every row of a bundle's input.csv, and gives `answer(worker, task)`."""
    return batch_results(
        path,
        [
            (worker, f"{worker}X{at}", row, {f"answer_{n}": answer(worker, task) for n, task in slots_of(row).items()})
            for worker in workers
            for at, row in enumerate(rows)
        ],
    )


def project_export(path, folder, workers, answer):
    """Label Studio's JSON for a bundle. `answer(worker, task)` gives {control: choices}, or None for no annotation."""

    def annotations(task):
        for worker in workers:
            if given := answer(worker, task):
                result = [{"from_name": name, "value": {"choices": choices}} for name, choices in given.items()]
                yield {"completed_by": {"email": worker}, "result": result}

    tasks = json.loads((Path(folder) / "tasks.json").read_text(encoding="utf-8"))
    export = [{"id": at, **one, "annotations": [*annotations(one["data"]["task"])]} for at, one in enumerate(tasks)]
    Path(path).write_text(json.dumps(export), encoding="utf-8")
    return path
