"""How every long call reports its progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the steps done and their total."""
