"""The names of families and rules, kept free of numpy so that `--help` can list them."""

FAMILIES = (
    *("best", "plain", "threshold", "skip", "confidence", "shadow"),
    *("pay-if-right", "cant-tell", "sure-or-not", "full"),
)
TABLE_RULES = ("table", "multiplicative")
SLIDER_RULES = ("quadratic", "log")
