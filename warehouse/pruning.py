"""Free the space of stored results that no kept run needs. Nothing outside the store is touched."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from warehouse.database import SPILL_PREFIX
from warehouse.storage import Storage
from warehouse.store import MANIFEST, Manifest, Store

_ENTRY = re.compile(r"[0-9a-f]{32}(\.(partial|checkpoint|lock))?")
KEPT_KINDS = ("inspections",)


def prune(store: Store, kept: Iterable[str], dry_run: bool) -> tuple[int, int]:
    """Remove all but the results at those addresses and those that they need. Gives the results and bytes removed."""
    places = [Storage(str(store.root)), *filter(None, [store.bucket])]
    needed, pending = set(), list(kept)
    while pending:
        if (address := pending.pop()) not in needed:
            needed.add(address)
            for place in places:
                with suppress(FileNotFoundError, ValueError):
                    pending += Manifest.model_validate_json((place / address / MANIFEST).read()).needs
    results = size = 0
    for place in places:
        unneeded = [place / kind for kind in place.names() if kind.startswith(SPILL_PREFIX)]  # Left by a killed run.
        for kind in (kind for kind in place.names() if kind not in KEPT_KINDS):
            names = [
                name for name in filter(_ENTRY.fullmatch, (place / kind).names()) if f"{kind}/{name}" not in needed
            ]
            results += sum("." not in name for name in names)
            unneeded += [place / kind / name for name in names]
        for entry in unneeded:
            size += entry.size()
            if not dry_run:
                entry.remove()
    return results, size
