"""A reviewer's corrections of one question's labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from crowdui.answers.collected import Collected


@dataclass
class Corrections:
    """What was done in the widget, which overrules what the files and databases say."""

    made: dict[str, str] = field(default_factory=dict)
    # Each touched task's gold at the time. An export may since have written the correction into the gold's own file.
    before: dict[str, str | None] = field(default_factory=dict)

    def set(self, inputs: Collected, task: str, label: str | None) -> None:
        """None takes a correction back."""
        self.before.setdefault(task, inputs.gold.get(task))
        if label is None:
            self.made.pop(task, None)
        else:
            self.made[task] = label

    def known(self, inputs: Collected) -> dict[str, str]:
        """The gold, with the corrections."""
        return {task: label for task, label in {**inputs.known, **self.before, **self.made}.items() if label}

    def in_force(self, inputs: Collected) -> Mapping[str, str]:
        """Those made here, and those that came with a database."""
        stored = {task: label for store in inputs.stores for task, label in store.corrections.items()}
        kept = {task: label for task, label in stored.items() if inputs.known.get(task) == label}
        return {task: label for task, label in kept.items() if task not in self.before} | self.made
