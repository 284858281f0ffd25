"""How slow work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the amount done, and the amount in all or 0 if that is not known."""


def silent(stage: str, done: int, total: int) -> None:
    """The Progress that tells nobody."""
