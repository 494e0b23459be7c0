"""Served pairs, tags and many labels are paid what their pages said. The workers are simulated."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from page_studies import BREEDS, breeds_study, pair_study, tags_study
from server_client import Worker

import crowdui

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
OTHER_SIDE = {"A": "B", "B": "A", "tie": "tie"}


class Reader(Worker):
    """Works out the bonus from the instructions alone. `given` has what was meant, by task and question."""

    def __init__(self, url, name, truth):
        super().__init__(url, name, SESSION_ID=f"session-{name}")
        self.truth, self.given = truth, {}
        terms = self.send(agree="yes").page
        self.checks = int(self.find(r"We check (\d+) of your answers"))
        self.unanswered = int(self.find(r"you stop before it, it earns (\d+)¢"))
        rows = re.findall(r'<th scope="row"[^>]*>([^<]*)</th>((?:<td>\d+¢)+)</tr>', terms)
        self.table = {head: [int(cents) for cents in re.findall(r"\d+", cells)] for head, cells in rows}
        while not self.step.startswith("check"):
            self.send(**dict(re.findall(r'name="(answer\w*)" value="([^"!]+)"', self.page)) or {"answer": BREEDS[0]})
        self.send(answer=re.findall(r'name="answer" value="\d"><span><b>([^<]*)', self.page).index("10¢"))

    def answer(self, how):
        task = self.find(r"(?:Request|Photo) ([tg]\d+)")
        if how == "did not load":
            self.send(answer="!broken")
            return
        meant, form = dict(self.truth[task]), {}
        for at, question in enumerate(meant, 1):
            if how == "lazily":
                meant[question] = {"better": "A", "clear": "3", "": BREEDS[0]}.get(question, "yes")
            form[f"answer_q{at}" if question else "answer"] = meant[question]
        if "better" in meant:  # the page calls its left side A, and the second field alone can start with "Sure."
            left, right = self.page.split('class="cui-sides"')[1].split('class="cui-part"')[1:3]
            if "Try this" in left if self.truth[task]["better"] == "A" else "Sure." not in right:
                if how == "lazily":
                    meant["better"] = "B"
                else:
                    form["answer_q1"] = OTHER_SIDE[meant["better"]]
        if set(meant.values()) == {"no"}:
            form["answer"] = "!none"
        self.given[task] = meant
        assert self.send(**form).status == 200

    def cents(self, task, question):
        said, true = self.given[task][question], self.truth[task][question]
        if not question:
            return self.table["The true label" if said == true else "Any other label"][0]
        if question in self.table:  # a tag
            return self.table[question][2 * (said == "no") + (said != true)]
        return self.table[said][(["A", "B", "tie"] if question == "better" else "12345").index(true)]

    def promised(self, checks):
        assert len(checks) == self.checks
        earned = [self.cents(task, question) for task, question in checks if task in self.given]
        return sum(earned) + self.unanswered * (len(checks) - len(earned)) if earned else 0


def dealt_checks(worker):
    with closing(sqlite3.connect("study.db")) as db:
        slots = db.execute("SELECT task, checked FROM slots WHERE worker = ?", (worker,)).fetchall()
    return [(task, question) for task, checked in slots for question in json.loads(checked)]


@pytest.mark.parametrize("make", [pair_study, tags_study, breeds_study])
def test_everyone_is_paid_what_the_page_said_once(make, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    path, truth = make(tmp_path, items_per_worker=9, gold_share=0.7, answers_per_item=9)
    ways = {
        "careful": ["rightly"] * 9,
        "lazy": ["lazily"] * 9,
        "patchy": ["rightly", "did not load", "lazily"] * 3,
        "leaver": ["rightly"] * 5,
        "blocked": ["rightly"] * 9,
        "blocked-midway": ["rightly"] * 5,
    }
    server, promised = crowdui.serve(path, port=0), {}
    try:
        for name, steps in ways.items():
            worker, checks = Reader(server.url, name, truth), dealt_checks(name)
            for how in steps:
                if worker.step == "item":
                    worker.answer(how)
            promised[name] = worker.promised(checks)
        crowdui.block("study.db", ["blocked", "blocked-midway"])
    finally:
        server.stop()
    assert promised["blocked"] > 0

    def due(*sources, **options):
        return dict(crowdui.pay(*sources, **options).bonuses[["worker", "bonus_cents"]].to_numpy())

    crowdui.read_answers("study.db").to_csv("answers.csv", index=False)
    assert due("study.db") == due("answers.csv", path) == promised
    cli("pay", "study.db", "--out", "bonuses.csv")
    cli("pay", "study.db", "--out", "bonuses.csv", "--mark-paid")
    assert set(due("study.db").values()) == set(due("answers.csv", path).values()) == {0}
