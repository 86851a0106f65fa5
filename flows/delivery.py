"""Hand a run's files to the user, without losing a verdict or mixing them with another run's."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from gentaxo_core.curation.sheets import has_verdicts
from gentaxo_core.files import atomic_file
from warehouse.storage import Storage


def deliver(source: Path, names: Sequence[str], target: Storage, home: Path) -> list[str]:
    """Gives notes for the user. No file in a folder is replaced until all are copied."""
    if not (folder := target.local_path):
        for name in names:
            (target / name).upload(source / name)
        return []
    notes = []
    with FileLock(home / "delivery.lock"), ExitStack() as copies:
        for name in names:
            shutil.copyfile(source / name, copies.enter_context(atomic_file(folder / name)))
        for file in (folder / name for name in names):
            if file.stem in ("proposals", "runners-up") and has_verdicts(file):
                kept = file.rename(file.with_stem(f"{file.stem}-edited-{datetime.now():%Y-%m-%d-%H%M%S}"))
                notes.append(f"{file.name} had verdicts in it, so it is kept as {kept.name}.")
    return notes
