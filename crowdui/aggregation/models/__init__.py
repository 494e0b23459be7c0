"""Models' predictions beside people's answers."""
