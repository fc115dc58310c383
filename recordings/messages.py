"""What long calls and their errors tell the user."""

from collections.abc import Callable, Iterable

Progress = Callable[[int, int], None]
"""Called with the steps done and their total."""


def some(names: Iterable[object], most: int = 6) -> str:
    """A list for a message, cut short."""
    shown = [str(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")
