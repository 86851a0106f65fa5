"""Taxonomy files: read any format, convert between them, and write a run's additions back into the user's own."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from types import ModuleType

from gentaxo_core.files import refuse_overwrite
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Taxonomy

_MODULES = {"table": "concept_table"}


def _format(name: str) -> ModuleType:
    return import_module(f"{__name__}.{_MODULES[name]}")


def read_taxonomy(path: Path, settings: TaxonomySettings) -> Taxonomy:
    return _format("table").read(path, settings)


def convert(source: Path, target: Path, settings: TaxonomySettings) -> Taxonomy:
    refuse_overwrite([target], [source])
    taxonomy = read_taxonomy(source, settings)
    _format("table").write(taxonomy, target, settings)
    return taxonomy


def write_completed(source: Path, changes: Changes, folder: Path, settings: TaxonomySettings) -> dict[str, str]:
    target = folder / f"completed{Path(source.name.removesuffix('.gz')).suffix}"
    refuse_overwrite([target], [source])
    _format("table").complete(source, changes, target, settings)
    return {concept.id: concept.id for concept in changes.additions}
