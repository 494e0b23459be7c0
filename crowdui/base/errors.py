"""The one exception and the one warning that users see."""

import warnings


class CrowdUIError(ValueError):
    """Input that crowdui cannot use. The message names the cause and the remedy."""


class CrowdUIWarning(UserWarning):
    """Something the user should know about a result that was still produced."""


def warn(message: str) -> None:
    """Warn the user. The command line prints the message alone, on stderr."""
    warnings.warn(message, CrowdUIWarning, stacklevel=3)
