"""Make the files that platforms export."""

import csv
import io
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
