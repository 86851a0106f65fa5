"""Which project a taxonomy belongs to. It is known by its concepts, since file names change over the years."""

from __future__ import annotations

import json
import re
from heapq import nsmallest
from itertools import chain, count

from gentaxo_core.errors import SettingsError
from gentaxo_core.files import digest
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import name_key
from warehouse.storage import Storage

FORMAT = 1
SAMPLE = 256
LEAST_OVERLAP = 0.5


def sketch(hierarchy: Hierarchy) -> list[str]:
    """The lowest hashes of its names. Those of two taxonomies overlap about as much as their names do."""
    return nsmallest(SAMPLE, {digest(name_key(name))[:12] for name in hierarchy.names})


def _overlap(first: list[str], second: list[str]) -> float:
    sample = nsmallest(SAMPLE, {*first, *second})
    return len(set(sample) & set(first) & set(second)) / len(sample)


def known_projects(storage: Storage) -> dict[str, list[str]]:
    names = [name for name in (storage / "projects").names() if name.endswith(".json")]
    stored = map(json.loads, (storage / "projects").read_each(names))
    return {name.removesuffix(".json"): content["sketch"] for name, content in zip(names, stored, strict=True)}


def project_of(storage: Storage, hierarchy: Hierarchy, file_name: str) -> str:
    """That of much the same taxonomy, or else a new name: its only root's, or its file's without the year."""
    known, ours = known_projects(storage), sketch(hierarchy)
    alike = [name for name, theirs in known.items() if _overlap(ours, theirs) >= LEAST_OVERLAP]
    if len(alike) > 1:
        raise SettingsError(f"this taxonomy fits the projects {' and '.join(alike)}; choose with --set project=NAME")
    roots = [name for name, parents in zip(hierarchy.names, hierarchy.parents, strict=True) if not parents]
    words = re.findall(r"[^\W\d_]+", name_key(roots[0] if len(roots) == 1 else file_name.partition(".")[0]))
    stem, taken = "-".join(words)[:60].strip("-") or "taxonomy", set(map(str.lower, known))
    return alike[0] if alike else next(n for n in chain([stem], (f"{stem}-{n}" for n in count(2))) if n not in taken)


def remember_project(storage: Storage, name: str, hierarchy: Hierarchy) -> None:
    content = {"format": FORMAT, "sketch": sketch(hierarchy)}
    (storage / "projects" / f"{name}.json").write(json.dumps(content).encode())
