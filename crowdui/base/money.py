"""Money. Amounts are in cents, or the currency's own hundredth."""

from crowdui.base.errors import CrowdUIError

_SIGNS = {"USD": ("$", "¢"), "GBP": ("£", "p"), "EUR": ("€", "c")}
CURRENCIES = tuple(_SIGNS)


def check_currency(currency: str) -> str:
    """The currency's code in capitals, if it is one that we can write."""
    code = str(currency).strip().upper()
    if code not in _SIGNS:
        raise CrowdUIError(f"The currency {currency!r} is not supported. Use one of {', '.join(CURRENCIES)}.")
    return code


def format_money(cents: float, currency: str = "USD") -> str:
    """An amount as people write it: 8¢, 2.5¢, $1.20."""
    major, minor = _SIGNS[check_currency(currency)]
    if abs(cents) >= 100:
        return f"{major}{cents / 100:,.2f}"
    return f"{round(cents, 2) + 0:g}{minor}"


def whole_units(cents: int) -> str:
    """An amount as platforms take it, in whole units with no sign: 130 is 1.30."""
    return f"{cents // 100}.{cents % 100:02d}"
