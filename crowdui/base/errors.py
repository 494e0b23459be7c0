"""The one exception and the one warning that users see."""

import warnings

_LONGEST = 4_000  # characters: a message may quote a cell, and a cell may be huge


def _shortened(message: str) -> str:
    return message if len(message) <= _LONGEST else f"{message[:500]} ... {message[-500:]}"


class CrowdUIError(ValueError):
    """Input that crowdui cannot use. The message names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(_shortened(message))

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"CrowdUIError: {self}"]


class CrowdUIWarning(UserWarning):
    """Something the user should know about a result that was still produced."""


def warn(message: str) -> None:
    """Warn the user. The command line prints the message alone, on stderr."""
    warnings.warn(_shortened(message), CrowdUIWarning, stacklevel=3)
