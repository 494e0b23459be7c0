"""A worker in a browser, on a HIT of one of the three tasks in `page_studies`. The worker goes by what is on show."""

import re


def task_on(card):
    return re.search(r"(?:Request|Photo) (\w+)", card.locator(".cui-content").inner_text())[1]


def judge_pair(card, rating):
    """Prefer the side with working code, and rate the prompt. Returns whether the second field was shown first."""
    left, right = card.locator(".cui-sides .cui-markdown").all_inner_texts()
    good = ["sorted(" in side for side in (left, right)]
    choice = "tie" if all(good) else "A" if good[0] else "B"
    for question, answer in zip(card.locator(".cui-question").all(), (choice, rating), strict=True):
        question.locator(f"label:has([value='{answer}'])").click()
    return left.startswith("Sure.") or ("Try this" in left and not right.startswith("Sure."))


def promised(study, row, truth):
    """What the checks of a row of input.csv earn, if every answer is right."""
    names, cents = list(study.parts), 0
    for slot, question in re.findall(r"answer_(\d+)(?:_q(\d+))?", row["checks"]):
        name = names[int(question or 1) - 1]
        label = truth[row[f"task_{slot}"]][name]
        cents += study.parts[name].design.pay_for(label, label)
    return cents
