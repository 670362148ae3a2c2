"""How long work says how far it has got."""

from collections.abc import Callable

type Progress = Callable[[float, str], None]  # takes the share done, and a few words on what is being done


def quietly(share: float, doing: str) -> None:
    """The progress report for when nobody is watching."""
