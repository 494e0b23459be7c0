"""The terms that a report explains. A page lists only those that it uses."""

import re

_TERMS = {  # a term, the words that use it, and what it means
    "Item and label": (
        r"\blabels?\b",
        "An item is one thing that workers look at. Its label is the class that it is given, once all its answers "
        "are combined.",
    ),
    "Known label": (r"known label|known items?", "A true label that you supplied. Only those can show what is wrong."),
    "Gold": (r"\bgold\b", "Items of known label that are mixed in unmarked. Answers to them earn the bonus."),
    "Design": (r"\bdesigns?\b", "A question with its answers and its bonus."),
    "Arm": (r"\barms?\b", "One of the questions being compared, with the workers who were asked it."),
    "Error": (r"\berror\b", "The share of labels that are wrong."),
    "Points": (r"\bpoints?\b", "The gap between two percentages. From 12% to 7% is 5 points."),
    "95% interval": (
        r"95% (score )?interval",
        "The range in which the true figure is likely to be. Ranges made in this way hold it 19 times in 20, and "
        "narrow as you collect more.",
    ),
    "Predicted": (r"\bpredicted\b", "Worked out from what the design assumes of workers, and not from these answers."),
    "Sitting": (r"\bsittings?\b", "The items that a worker answers in one go, for one base pay."),
    "Prior": (r"\bprior\b", "How common each label was expected to be."),
    "p": (
        r"\bp [<=] ",
        "How often luck alone would set two groups' answers this far apart. Under 0.05 counts as a difference.",
    ),
    "MAP": (r"(?-i:\bMAP\b)", "A method that gives the likeliest label, weighing each answer as the design intends."),
    "Full distribution": (r"full distribution", "A method that combines the chances that workers set on a slider."),
    "Heuristic": (r"\bheuristic\b", "A simpler method, which adds up a fixed score for each answer."),
    "Majority vote": (r"majority vote", "A method that gives the label that most answers count for."),
    "Olympic judge": (r"olympic", "A method that drops the highest and lowest rating, and averages the rest."),
    "Skill": (r"[('“]skill[)'”]", "A method that learns how far to trust each worker."),
    "Blend": (r"[('“]blend[)'”]", "A method for ratings, which learns how each worker uses the scale."),
    "Mismatched": (r"mismatched", "A method that reads the answers as if another question had been asked."),
    "Audit": (r"\baudit\b", "True labels for a random sample of the items, which show how far off the labels are."),
    "Confidence": (r"\bconfidence\b", "The chance that a label is right, as the method itself reckons it."),
    "Recall": (r"\brecall\b", "Of the items that truly have a label, the share that were given it."),
    "Precision": (r"\bprecision\b", "Of the items that were given a label, the share that truly have it."),
    "Krippendorff's alpha": (r"krippendorff", "How much workers agree: 1 is always, and 0 is no more than by luck."),
    "Spammer": (r"\bspamm", "A worker whose answers seem to take no account of the item."),
}


def terms_in(text: str) -> dict[str, str]:
    return {term: meaning for term, (words, meaning) in _TERMS.items() if re.search(words, text, re.IGNORECASE)}
