"""Taxonomy files: read any format, convert between them, and write a run's additions back into the user's own."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from gentaxo_core.errors import InputError
from gentaxo_core.files import refuse_overwrite
from gentaxo_core.formats.change_files import SUFFIXES, write_change_files
from gentaxo_core.formats.changes import prepared, with_ids
from gentaxo_core.formats.detection import XML_START, detect_format, head_of
from gentaxo_core.formats.document import Document
from gentaxo_core.formats.grids import WORKBOOK_SUFFIXES
from gentaxo_core.formats.streams import encoding_of, plain_suffix, require_size
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Taxonomy

MAX_TAXONOMY_BYTES = 2**30

# Each module has `load(path, settings) -> Document`, and is imported only when a file needs it.
_MODULES = {
    "concepts": "concept_table",
    "edges": "edge_list",
    "path-table": "path_table",
    "paths": "path_list",
    "mtrees": "mesh_trees",
    "mesh": "mesh_xml",
    "obo": "obo",
    **dict.fromkeys(("rdf", "skos", "owl"), "rdf.document"),
}
# These formats' modules also have `write(taxonomy, path, settings)`.
_WRITTEN_AS = {
    **dict.fromkeys((".tsv", ".csv", ".xlsx"), "concepts"),
    ".txt": "paths",
    ".bin": "mtrees",
    ".obo": "obo",
    **dict.fromkeys((".owl", ".ttl", ".rdf", ".xml", ".nt", ".jsonld", ".json"), "rdf"),
}


def _module(format_name: str) -> ModuleType:
    return import_module(f"{__name__}.{_MODULES[format_name]}")


def load(path: Path, settings: TaxonomySettings) -> Document:
    require_size(path, MAX_TAXONOMY_BYTES)
    format_name = detect_format(path, settings) if settings.format == "auto" else settings.format
    document: Document = _module(format_name).load(path, settings)
    is_guess = not settings.encoding and plain_suffix(path) not in WORKBOOK_SUFFIXES
    if is_guess and "1252" in encoding_of(path) and not XML_START.match(head_of(path, document.options)):
        note = "Not UTF-8, so read as Windows-1252. If names look wrong, pass --set taxonomy.encoding=NAME."
        document.taxonomy = replace(document.taxonomy, notes=(note, *document.taxonomy.notes))
    return document


def read_taxonomy(path: Path, settings: TaxonomySettings) -> Taxonomy:
    return load(path, settings).taxonomy


def convert(source: Path, target: Path, settings: TaxonomySettings) -> Taxonomy:
    """Write the taxonomy in the format of `target`'s suffix. Within one family of formats, everything is kept."""
    suffix = plain_suffix(target)
    if suffix not in _WRITTEN_AS:
        raise InputError(target, f"the suffix names no format that can be written; use one of {' '.join(_WRITTEN_AS)}")
    refuse_overwrite([target], [source])
    document = load(source, settings)
    if suffix in document.lossless_suffixes:
        document.write(Changes(), target)
    else:
        _module(_WRITTEN_AS[suffix]).write(document.taxonomy, target, settings)
    return document.taxonomy


def write_completed(source: Path, changes: Changes, folder: Path, settings: TaxonomySettings) -> dict[str, str]:
    """Write `completed.*`, which is `source` with the changes, and the `changes.*` files. Map temporary ids to real."""
    document = load(source, settings)
    return write_changed(document, changes, folder / f"completed{document.completed_suffix}", folder / "changes")


def write_changed(document: Document, changes: Changes, target: Path, stem: Path) -> dict[str, str]:
    """The same under any names. The change files are `stem` with their suffixes."""
    refuse_overwrite([target, *(Path(f"{stem}{suffix}") for suffix in SUFFIXES)], [document.path])
    changes = prepared(changes)
    ids = document.new_ids(changes)
    changes = with_ids(changes, ids)
    document.write(changes, target)
    write_change_files(document, changes, stem)
    return ids
