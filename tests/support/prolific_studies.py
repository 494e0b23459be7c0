"""A served study, and participants who come to it from the stand-in for Prolific."""

import time

import pandas as pd
from server_client import Worker
from server_studies import design, items, known

import crowdui

GOLD = known("g", 16, 4)
SAYS = {choice.label: choice.id for choice in design().choices}


def study(count=8, **settings):
    """A sitting has 4 ordinary items and 5 gold ones, on which right answers earn 16p."""
    pool = pd.concat([items(count), GOLD[["task", "text"]]])
    usual = {"items_per_worker": 9, "gold_share": 0.55, "answers_per_item": 1, "currency": "GBP", "base_pay": 40}
    return crowdui.Study.create(design(), pool, GOLD[["task", "label"]], **usual | settings)


def rightly(shown):
    return SAYS[dict(GOLD[["task", "label"]].to_numpy()).get(shown, "carpet")]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Participant(Worker):
    """Waits for a place, takes it, and waits to be admitted."""

    def __init__(self, stand_in, place=None):
        self.stand_in, (self.submission, link) = stand_in, place or until(stand_in.arrive)
        self.id = stand_in.submissions[self.submission]["participant_id"]
        super().__init__(link)
        until(lambda: self.step or self.code or not self.reload())

    def answer(self, count):
        self.start()
        for _ in range(count):
            self.send(answer=rightly(self.shown))
        return self

    def submit(self):
        assert f"https://app.prolific.com/submissions/complete?cc={self.code}" in self.page
        self.stand_in.submit(self.submission, self.code)
        return self

    def complete(self):
        self.finish(rightly)
        return self.submit()

    def leave(self, status="RETURNED"):
        self.stand_in.end(self.submission, status)
        return self
