"""Progress bars for long work. They show only on a terminal, and vanish when done."""

from __future__ import annotations

from collections.abc import Iterable

from rich.console import Console
from rich.progress import track

console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)


def progress[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    if not console.is_terminal:
        return items
    return track(items, description, total=total, console=console, transient=True)
